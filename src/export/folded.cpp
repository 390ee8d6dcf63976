#include <algorithm>
#include <string>
#include <vector>

#include "export/formats.h"
#include "support/text.h"

namespace stint {

void write_folded(const Profile& /*profile*/, const Stacks& stacks, OutputFile& out) {
  std::vector<std::string> names;
  for (const Function& function : stacks.functions) {
    std::string& name = names.emplace_back(printable(function.name));
    std::ranges::replace(name, ';', ':');  // The format has no escapes.
    if (name.empty()) name = "(unnamed)";
  }
  for_each_stack(stacks, [&](std::span<const FunctionId> stack, const StackNode& node) {
    const std::int64_t amount = node.amounts.at(stacks.chosen);
    if (amount == 0) return;
    const std::string& outermost = names[stack.front()];
    if (outermost.starts_with('#') || outermost.starts_with("//")) out.write(" ");  // No comment.
    out.write(outermost);
    for (const FunctionId function : stack.subspan(1)) {
      out.write(";");
      out.write(names[function]);
    }
    out.print(" {}\n", stacks.measure().spell(amount));
  });
}

}  // namespace stint
