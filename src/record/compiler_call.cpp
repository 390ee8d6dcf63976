#include "record/compiler_call.h"

#include <absl/strings/str_split.h>

#include <algorithm>
#include <filesystem>
#include <initializer_list>
#include <string_view>

// From libiberty, whose header clashes with libc's in C++.
extern "C" void expandargv(int* argc, char*** argv);

namespace stint {
namespace {

bool is_one_of(std::string_view word, std::initializer_list<std::string_view> choices) {
  return std::ranges::find(choices, word) != choices.end();
}

bool takes_a_value(std::string_view option) {
  return is_one_of(option, {"-o",        "-x",        "-I",          "-L",
                            "-D",        "-U",        "-B",          "-T",
                            "-u",        "-e",        "-z",          "-MF",
                            "-MT",       "-MQ",       "-include",    "-imacros",
                            "-isystem",  "-iquote",   "-idirafter",  "-isysroot",
                            "-iprefix",  "--sysroot", "--param",     "-target",
                            "-mllvm",    "-Xclang",   "-Xassembler", "-Xpreprocessor",
                            "-dumpbase", "-dumpdir",  "-aux-info"});
}

// Compiling a header makes a precompiled header, and links nothing.
bool is_linker_input(const std::string& word, std::string_view language) {
  if (word.starts_with('-') && word != "-") return word.starts_with("-l");
  if (!language.empty() && language != "none") return !language.ends_with("-header");
  return !is_one_of(std::filesystem::path(word).extension().string(),
                    {".h", ".hh", ".hpp", ".hxx"});
}

Words with_response_files_read(const Words& command) {
  std::vector<char*> pointers;
  for (const std::string& word : command) pointers.push_back(const_cast<char*>(word.c_str()));
  pointers.push_back(nullptr);
  int count = static_cast<int>(command.size());
  static char** expanded;  // libiberty leaves it allocated.
  expanded = pointers.data();
  expandargv(&count, &expanded);
  return {expanded, expanded + count};
}

// The name tells without running anything; `cc`, `mpicc` and the like have to be asked.
CompilerCall::Family family_of(const std::string& compiler) {
  const std::string name = std::filesystem::path(compiler).filename();
  const auto has = [](std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
  };
  if (has(name, "clang")) return CompilerCall::Family::clang;
  if (has(name, "gcc") || has(name, "g++")) return CompilerCall::Family::gcc;
  return has(output_of({compiler, "--version"}), "clang") ? CompilerCall::Family::clang
                                                          : CompilerCall::Family::gcc;
}

struct Arguments {
  Words options;  // Without the values that follow as words of their own.
  Words linker_options;
  bool has_input = false;
};

Arguments sort_arguments(Words::const_iterator word, Words::const_iterator end) {
  Arguments arguments;
  std::string_view language;
  for (; word != end; ++word) {
    if (word->starts_with("-Wl,")) {
      const Words parts = absl::StrSplit(word->substr(4), ',');
      arguments.linker_options.insert(arguments.linker_options.end(), parts.begin(), parts.end());
    } else if (*word == "-Xlinker" && word + 1 != end) {
      arguments.linker_options.push_back(*++word);
    } else if (takes_a_value(*word) && word + 1 != end) {
      arguments.options.push_back(*word);
      if (*word++ == "-x") language = *word;
    } else if (word->starts_with("-x")) {
      language = std::string_view(*word).substr(2);
    } else {
      arguments.options.push_back(*word);
      arguments.has_input = arguments.has_input || is_linker_input(*word, language);
    }
  }
  // Such as -Wl,app.o or -Wl,--whole-archive,libapp.a.
  arguments.has_input =
      arguments.has_input || std::ranges::any_of(arguments.linker_options, [](const auto& option) {
        return option.ends_with(".o") || option.ends_with(".a");
      });
  return arguments;
}

bool has_any(const Words& words, std::initializer_list<std::string_view> choices) {
  return std::ranges::find_first_of(words, choices) != words.end();
}

CompilerCall::Link link_of(const Arguments& arguments) {
  using Link = CompilerCall::Link;
  const auto& [options, linker_options, has_input] = arguments;
  const bool stops_early = has_any(options, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only",
                                             "--precompile", "--analyze"}) ||
                           has_any(linker_options, {"-r", "-Ur", "--relocatable"});
  if (!has_input || stops_early) return Link::none;
  // A library gets libc from the program that loads it.
  if (has_any(options, {"-shared", "--shared"}) || has_any(linker_options, {"-shared"})) {
    return Link::shared_library;
  }
  if (has_any(options, {"-nostdlib", "-nodefaultlibs", "-nolibc"}) && !has_any(options, {"-lc"})) {
    return Link::none;
  }
  return has_any(options, {"-static", "--static", "-static-pie"}) ? Link::static_executable
                                                                  : Link::executable;
}

bool collects_with_gnu_ld(const std::string& compiler, const Arguments& arguments) {
  const auto names_script = [](const std::string& option) {
    return option.starts_with("-T") || option.starts_with("--script");
  };
  if (!has_any(arguments.linker_options, {"--gc-sections", "-gc-sections"}) ||
      std::ranges::any_of(arguments.options, names_script) ||
      std::ranges::any_of(arguments.linker_options, names_script)) {
    return false;
  }
  Words question = {compiler, "-Wl,--version"};
  std::ranges::copy_if(arguments.options, std::back_inserter(question), [](const auto& option) {
    return option.starts_with("-fuse-ld=") || option.starts_with("--ld-path=") ||
           (option.starts_with("-B") && option != "-B");
  });
  return output_of(question).starts_with("GNU ld");
}

std::string dependency_file_in(const Words& linker_options) {
  constexpr std::string_view kOption = "--dependency-file=";
  for (const std::string& option : linker_options) {
    if (option.starts_with(kOption)) return option.substr(kOption.size());
  }
  return {};
}

}  // namespace

CompilerCall classify_compiler_call(const Words& command) {
  const Words words = with_response_files_read(command);
  auto compiler = words.begin();
  while (compiler + 1 != words.end() &&
         is_one_of(std::filesystem::path(*compiler).filename().string(),
                   {"ccache", "sccache", "distcc", "icecc"})) {
    ++compiler;
  }
  const Arguments arguments = sort_arguments(compiler + 1, words.end());
  const CompilerCall::Link link = link_of(arguments);
  return {.family = family_of(*compiler),
          .link = link,
          .is_32_bit = has_any(arguments.options, {"-m16", "-m32", "-mx32"}),
          .collects_with_gnu_ld =
              link != CompilerCall::Link::none && collects_with_gnu_ld(*compiler, arguments),
          .dependency_file = dependency_file_in(arguments.linker_options)};
}

}  // namespace stint
