// Bundles the page into page.cpp, and its libraries' licences into notices.txt. CMake runs this.
import { readFileSync, writeFileSync } from "node:fs";
import { buildSync } from "esbuild";

const { outputFiles, metafile } = buildSync({
  entryPoints: ["src/main.tsx", "src/style.css"],
  outdir: "out",
  bundle: true,
  minify: true,
  metafile: true,
  write: false,
  target: ["chrome112", "firefox117", "safari16.5"],
});
const [script, style] = outputFiles.map((file) => file.text);

const packages = Object.values(metafile.outputs)
  .flatMap((output) => Object.entries(output.inputs))
  .filter(([path, input]) => path.startsWith("node_modules/") && input.bytesInOutput > 0)
  .map(([path]) => path.split("/")[1]);
const notices = [...new Set(packages)]
  .sort()
  .map((name) => `${name}\n\n${readFileSync(`node_modules/${name}/LICENSE`, "utf8")}`)
  .join("\n");
writeFileSync("notices.txt", notices);

const parts = { style, script, notices };
const [head, tail] = readFileSync("src/page.html", "utf8")
  .split("/*data*/")
  .map((half) => half.replace(/\/\*(\w+)\*\//g, (_, part) => parts[part]));
const constant = (name, text) =>
  `extern const std::string_view ${name} = R"page(${text})page"sv;\n`;
writeFileSync(
  "page.cpp",
  `#include <string_view>\nnamespace stint {\nusing namespace std::literals;\n` +
    `${constant("kPageHead", head)}${constant("kPageTail", tail)}}\n`,
);
