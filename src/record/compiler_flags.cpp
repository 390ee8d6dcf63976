#include "record/compiler_flags.h"

#include <absl/strings/str_split.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "format/stub_abi.h"
#include "model/libraries.h"
#include "record/compiler_call.h"
#include "record/installation.h"
#include "support/descriptor.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/output_file.h"

namespace stint {
namespace {

void add(Words& command, const Words& flags) {
  // clang takes all that follows "--" for files.
  command.insert(std::ranges::find(command, "--"), flags.begin(), flags.end());
}

// For a search path or a linker script, which must come before those of the user.
void add_first(Words& command, const Words& flags) {
  const auto is_rival = [](const std::string& word) {
    return word == "--" || starts_with_any(word, {"-B", "-T", "-Wl,", "-Xlinker", "@"});
  };
  command.insert(std::ranges::find_if(command, is_rival), flags.begin(), flags.end());
}

// cmake/Exports.cmake has the flags, which other builds need as well.
void add_hooks(Words& command, const CompilerCall& call, Hooks hooks) {
  if (hooks == Hooks::none) return;
  if (call.family == CompilerCall::Family::clang) {
    // clang puts the user's patchable entry where the sled would be.
    const bool has_sleds = hooks == Hooks::sleds && !call.has_patchable_entries;
    add(command, absl::StrSplit(has_sleds ? STINT_CLANG_HOOKS : STINT_CLANG_PLAIN_HOOKS, ' '));
  } else if (hooks == Hooks::sleds) {
    add(command, absl::StrSplit(STINT_GCC_HOOKS, ' '));
    // Here gcc finds the assembler that makes the sleds.
    add_first(command, {"-B" + installed("lib/stint/gcc/").string()});
  } else {
    add(command, {STINT_GCC_PLAIN_HOOKS});
  }
}

// A copy of start.o that knows where this command lies.
std::string start_object(const CompilerCall& call) {
  const std::string original = installed("lib/stint/start.o");
  std::string object(MappedFile(original).bytes());
  const std::string tool = tool_path().string() + '\0';
  const std::size_t marker = object.find(STINT_TOOL_PATH_MARKER);
  if (marker == std::string::npos || tool.size() > abi::kToolPathBytes) {
    throw Error("{}: has no room for the path of stint; reinstall stint", original);
  }
  object.replace(marker, tool.size(), tool);
  // A build tool that finds a listed input gone links again, every time.
  if (!call.dependency_file.empty()) {
    std::string path = call.dependency_file + ".stint.o";
    OutputFile file(path);
    file.write(object);
    file.commit();
    return path;
  }
  // This lasts as long as the process does.
  static const Descriptor copy(memfd_create("stint-start.o", 0));
  if (!copy || !copy.write_all(object)) throw errno_error(original, "copy");
  return fmt::format("/proc/{}/fd/{}", getpid(), copy.get());
}

Words link_flags(const CompilerCall& call) {
  using Link = CompilerCall::Link;
  if (call.link == Link::none) return {};
  // -Xlinker, because an earlier -x would make the compiler read a plain path as source.
  Words flags = {"-Wl,-u,stint_runtime_", "-Xlinker", installed("lib/stint/libstint_stub.a")};
  if (call.link == Link::static_executable) {
    add(flags, {"-Wl,--eh-frame-hdr", "-Xlinker", installed("lib/stint/static_runtime.o"),
                "@" + installed("lib/stint/static_runtime.flags").string()});
  }
  // After the static runtime, whose wrapper of execve must be ready when this starts.
  if (call.link != Link::shared_library) add(flags, {"-Xlinker", start_object(call)});
  return flags;
}

// Only a link that fails is told: configure scripts take any message for a refusal.
Words with_advice_on_failure(const Words& command) {
  constexpr const char* kAdvice =
      "stint: gold and mold keep hooked functions that --gc-sections would drop. If an undefined "
      "symbol above is used only by such a function, link with -fuse-ld=bfd or -fuse-ld=lld.";
  Words wrapped = {"/bin/sh", "-c",
                   fmt::format(R"("$@" || {{ status=$?; echo '{}' >&2; exit $status; }})", kAdvice),
                   "stint"};
  wrapped.insert(wrapped.end(), command.begin(), command.end());
  return wrapped;
}

}  // namespace

Words with_stint_flags(Words command, Hooks hooks) {
  const CompilerCall call = classify_compiler_call(command);
  if (call.is_32_bit) throw Error("{}: stint cannot profile 32-bit code", command.front());
  const bool is_clang = call.family == CompilerCall::Family::clang;
  if (is_clang) add(command, {"--start-no-unused-arguments"});
  add(command, {"-idirafter", installed("include")});
  add_hooks(command, call, hooks);
  add(command, link_flags(call));
  if (is_clang) add(command, {"--end-no-unused-arguments"});
  if (call.section_dropper == CompilerCall::SectionDropper::bfd) {
    add_first(command, {"-Xlinker", "--script=" + installed("lib/stint/sled_tables.ld").string()});
  }
  const bool keeps_unused = call.section_dropper == CompilerCall::SectionDropper::gold_or_mold;
  return keeps_unused ? with_advice_on_failure(command) : command;
}

}  // namespace stint
