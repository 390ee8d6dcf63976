#include "record/compiler_flags.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>

#include "format/stub_abi.h"
#include "record/compiler_call.h"
#include "record/installation.h"
#include "support/error.h"
#include "support/mapped_file.h"
#include "support/output_file.h"

namespace stint {
namespace {

void add(Words& command, const Words& flags) {
  // clang takes all that follows "--" for files.
  command.insert(std::ranges::find(command, "--"), flags.begin(), flags.end());
}

// Both compilers place these hooks after inlining.
Words sled_flags(CompilerCall::Family family) {
  if (family == CompilerCall::Family::gcc) {
    // -fprofile is -pg without gmon.out. With -B, gcc finds the assembler that makes the sleds.
    return {"-fprofile", "-mfentry", "-minstrument-return=call",
            "-B" + installed("lib/stint/gcc/").string()};
  }
  // Through -Xclang the driver does not link XRay's own runtime.
  return {"-Xclang", "-fxray-instrument", "-Xclang", "-fxray-instruction-threshold=1",
          "-falign-functions=16"};
}

Words hook_flags(CompilerCall::Family family, Hooks hooks) {
  if (hooks == Hooks::none) return {};
  if (hooks == Hooks::sleds) return sled_flags(family);
  return {family == CompilerCall::Family::gcc ? "-finstrument-functions"
                                              : "-finstrument-functions-after-inlining"};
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
  const int copy = memfd_create("stint-start.o", 0);
  if (copy < 0 ||
      write(copy, object.data(), object.size()) != static_cast<ssize_t>(object.size())) {
    throw errno_error(original, "copy");
  }
  return fmt::format("/proc/{}/fd/{}", getpid(), copy);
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
  if (call.collects_with_gnu_ld) add(flags, {"-T", installed("lib/stint/sled_tables.ld")});
  return flags;
}

}  // namespace

Words with_stint_flags(Words command, Hooks hooks) {
  const CompilerCall call = classify_compiler_call(command);
  if (call.is_32_bit) throw Error("{}: stint cannot profile 32-bit code", command.front());
  const bool is_clang = call.family == CompilerCall::Family::clang;
  if (is_clang) add(command, {"--start-no-unused-arguments"});
  add(command, {"-idirafter", installed("include")});
  add(command, hook_flags(call.family, hooks));
  add(command, link_flags(call));
  if (is_clang) add(command, {"--end-no-unused-arguments"});
  return command;
}

}  // namespace stint
