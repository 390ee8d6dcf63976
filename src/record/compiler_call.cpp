#include "record/compiler_call.h"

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

}  // namespace

CompilerCall classify_compiler_call(const Words& command) {
  const Words words = with_response_files_read(command);
  auto word = words.begin();
  while (word + 1 != words.end() && is_one_of(std::filesystem::path(*word).filename().string(),
                                              {"ccache", "sccache", "distcc", "icecc"})) {
    ++word;
  }
  CompilerCall call{.family = family_of(*word)};

  auto link = CompilerCall::Link::executable;
  bool stops_early = false;
  bool has_input = false;
  std::string_view language;
  for (++word; word != words.end(); ++word) {
    if (takes_a_value(*word) && word + 1 != words.end()) {
      if (*word++ == "-x") language = *word;
    } else if (word->starts_with("-x")) {
      language = std::string_view(*word).substr(2);
    } else if (is_one_of(*word, {"-c", "-S", "-E", "-M", "-MM", "-r", "-fsyntax-only"})) {
      stops_early = true;
    } else if (is_one_of(*word, {"-shared", "--shared"})) {
      link = CompilerCall::Link::shared_library;
    } else if (is_one_of(*word, {"-static", "--static", "-static-pie"})) {
      if (link == CompilerCall::Link::executable) link = CompilerCall::Link::static_executable;
    } else if (is_one_of(*word, {"-m16", "-m32", "-mx32"})) {
      call.is_32_bit = true;
    } else {
      has_input = has_input || is_linker_input(*word, language);
    }
  }
  if (has_input && !stops_early) call.link = link;
  return call;
}

}  // namespace stint
