#include "record/compiler_call.h"

#include <absl/strings/match.h>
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
  std::vector<char*> pointers = argument_vector(command);
  int count = static_cast<int>(command.size());
  static char** expanded;  // libiberty leaves it allocated.
  expanded = pointers.data();
  expandargv(&count, &expanded);
  return {expanded, expanded + count};
}

// The name tells without running anything; `cc`, `mpicc` and the like have to be asked.
CompilerCall::Family family_of(const std::string& compiler) {
  const std::string name = std::filesystem::path(compiler).filename();
  if (absl::StrContains(name, "clang")) return CompilerCall::Family::clang;
  if (absl::StrContains(name, "gcc") || absl::StrContains(name, "g++")) {
    return CompilerCall::Family::gcc;
  }
  const bool is_clang = absl::StrContains(output_of({compiler, "--version"}), "clang");
  return is_clang ? CompilerCall::Family::clang : CompilerCall::Family::gcc;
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

CompilerCall::SectionDropper section_dropper_of(const std::string& compiler,
                                                const Arguments& arguments) {
  using SectionDropper = CompilerCall::SectionDropper;
  if (link_of(arguments) == CompilerCall::Link::none ||
      !has_any(arguments.linker_options, {"--gc-sections", "-gc-sections"})) {
    return SectionDropper::none;
  }
  Words question = {compiler, "-Wl,--version"};
  std::ranges::copy_if(arguments.options, std::back_inserter(question), [](const auto& option) {
    return option.starts_with("-fuse-ld=") || option.starts_with("--ld-path=") ||
           (option.starts_with("-B") && option != "-B");
  });
  const std::string version = output_of(question);
  if (version.starts_with("GNU ld")) return SectionDropper::bfd;
  return absl::StrContains(version, "LLD") ? SectionDropper::lld : SectionDropper::gold_or_mold;
}

// Of the last such option, which is the one that counts. Empty if there is none.
std::string_view value_of(std::string_view prefix, const Words& options) {
  const auto last = std::find_if(options.rbegin(), options.rend(),
                                 [&](const auto& option) { return option.starts_with(prefix); });
  return last != options.rend() ? std::string_view(*last).substr(prefix.size()) : "";
}

// What may stand before the compiler, as in `env LC_ALL=C ccache gcc`.
bool is_launcher(const std::string& word) {
  const std::size_t sign = word.find_first_of("=/");
  return (sign != std::string::npos && word[sign] == '=') ||
         is_one_of(std::filesystem::path(word).filename().string(),
                   {"ccache", "sccache", "buildcache", "distcc", "icecc", "env"});
}

}  // namespace

CompilerCall classify_compiler_call(const Words& command) {
  const Words words = with_response_files_read(command);
  const auto compiler = std::find_if_not(words.begin(), words.end() - 1, is_launcher);
  const Arguments arguments = sort_arguments(compiler + 1, words.end());
  const std::string_view entry_room = value_of("-fpatchable-function-entry=", arguments.options);
  return {.family = family_of(*compiler),
          .link = link_of(arguments),
          .section_dropper = section_dropper_of(*compiler, arguments),
          .is_32_bit = has_any(arguments.options, {"-m16", "-m32", "-mx32"}),
          .has_patchable_entries = !entry_room.empty() && !entry_room.starts_with('0'),
          .dependency_file = std::string(value_of("--dependency-file=", arguments.linker_options))};
}

}  // namespace stint
