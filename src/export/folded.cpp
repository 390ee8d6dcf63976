#include <algorithm>
#include <string>
#include <utility>
#include <vector>

#include "export/formats.h"
#include "support/text.h"

namespace stint {
namespace {

bool may_end_in_number(std::string_view name) {
  name = name.substr(0, name.find_last_not_of(' ') + 1);
  const std::size_t gap = name.find_last_not_of("0123456789.eE+-");
  return gap != name.npos && name[gap] == ' ';
}

}  // namespace

void write_folded(const Profile& /*profile*/, const Stacks& stacks, OutputFile& out) {
  std::vector<std::string> names;
  for (const Function& function : stacks.functions) {
    std::string& name = names.emplace_back(printable(function.name));
    std::ranges::replace(name, ';', ':');  // The format has no escapes.
    if (name.empty()) name = "(unnamed)";
  }
  const auto write_line = [&](std::span<const FunctionId> stack, std::int64_t amount) {
    const std::string& outermost = names[stack.front()];
    if (outermost.starts_with('#') || outermost.starts_with("//")) out.write(" ");  // No comment.
    out.write(outermost);
    for (const FunctionId function : stack.subspan(1)) {
      out.write(";");
      out.write(names[function]);
    }
    out.print(" {}\n", stacks.measure().spell(amount));
  };
  bool first = true;
  for_each_stack(stacks, [&](std::span<const FunctionId> stack, const StackNode& node) {
    const std::int64_t amount = node.amounts.at(stacks.chosen);
    if (amount == 0) return;
    // A stack that repeats shows that the lines do not have two weights.
    if (std::exchange(first, false) && may_end_in_number(names[stack.back()])) write_line(stack, 0);
    write_line(stack, amount);
  });
}

}  // namespace stint
