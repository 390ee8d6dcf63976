#include "assembler/sleds.h"

#include <algorithm>
#include <cctype>
#include <map>
#include <unordered_map>
#include <utility>
#include <vector>

#include "format/stub_abi.h"

namespace stint {
namespace {

using Text = std::string_view;
constexpr auto kNowhere = Text::npos;

// Bytes and not mnemonics, so that Intel syntax works too. Alignment lets the runtime switch a
// sled with one store.
constexpr Text kEntrySled = ".byte 0x66,0x66,0x2e,0x0f,0x1f,0x84,0,0,0,0,0";
constexpr Text kReturnSled = ".byte 0xc3,0x0f,0x1f,0x80,0,0,0,0";
constexpr Text kTailCallSled = ".byte 0x0f,0x1f,0x84,0,0,0,0,0";

bool contains(Text text, Text part) { return text.find(part) != kNowhere; }

bool names(Text statement, Text symbol) {
  const auto is_in_name = [&](std::size_t index) {
    return index < statement.size() &&
           (std::isalnum(static_cast<unsigned char>(statement[index])) != 0 ||
            statement[index] == '_');
  };
  const std::size_t at = statement.find(symbol);
  return at != kNowhere && !is_in_name(at - 1) && !is_in_name(at + symbol.size());
}

// A line without its label, indentation and comment.
Text statement_of(Text line) {
  if (line.starts_with("1:")) line.remove_prefix(2);
  line = line.substr(0, line.find('#'));
  line.remove_prefix(std::min(line.find_first_not_of(" \t"), line.size()));
  return line.substr(0, line.find_last_not_of(" \t") + 1);
}

bool is_instruction(Text statement) {
  return !statement.empty() && statement.front() != '.' && statement.back() != ':';
}

Text operand_of(Text statement) {
  return statement_of(statement.substr(std::min(statement.find_first_of(" \t"), statement.size())));
}

Text defined_function(Text statement) {
  if (!statement.starts_with(".type") || !statement.ends_with("@function")) return {};
  const Text operand = operand_of(statement);
  return operand.substr(0, operand.find(','));
}

std::size_t count_splits(Text symbol) {
  std::size_t count = 0;
  for (auto at = symbol.find(".part."); at != kNowhere; at = symbol.find(".part.", at + 1)) ++count;
  return count;
}

// gcc splits `f` into a head, which it may inline elsewhere, and `f.part.0`.
bool is_split_from(Text part, Text function) {
  return !contains(part, "@") &&
         part.substr(0, part.find('.')) == function.substr(0, function.find('.')) &&
         count_splits(part) > count_splits(function);
}

class Rewriter {
 public:
  explicit Rewriter(Text assembly) {
    output_.reserve(assembly.size() * 2);
    while (!assembly.empty()) {
      const std::size_t length = std::min(assembly.find('\n'), assembly.size());
      lines_.push_back(assembly.substr(0, length));
      assembly.remove_prefix(std::min(length + 1, assembly.size()));
    }
  }

  std::string rewrite() && {
    for (std::size_t index = 0; index < lines_.size(); ++index) {
      rewrite_line(index);
      output_ += '\n';
    }
    complete_part_bodies();
    return std::move(output_);
  }

 private:
  static bool is_entry_hook(Text statement) {
    return is_instruction(statement) &&
           (names(statement, "__fentry__") || contains(statement, "_GLOBAL_OFFSET_TABLE_-1b"));
  }

  Text& next_instruction(std::size_t index) {
    do {
      ++index;
    } while (index + 1 < lines_.size() && !is_instruction(statement_of(lines_[index])));
    return lines_.at(index);
  }

  void rewrite_line(std::size_t index) {
    const Text statement = statement_of(lines_[index]);
    const bool is_transfer = statement.starts_with("call") || statement.starts_with("jmp");
    if (const Text name = defined_function(statement); !name.empty() && !contains(name, ".cold")) {
      function_ = name;
      is_hooked_ = false;
    }
    if (statement.starts_with(".globl") && count_splits(statement) > 0) {
      is_global_part_[operand_of(statement)] = true;
    }
    if (statement == ".text" || statement.starts_with(".section")) section_ = statement;

    if (is_entry_hook(statement)) {
      rewrite_entry(index);
    } else if (is_transfer && operand_of(statement) == "__return__") {
      rewrite_exit(next_instruction(index));
    } else if (is_transfer && is_hooked_ && is_split_from(operand_of(statement), function_)) {
      // Passing from a function to its own part is no call, so it skips the part's entry sled.
      append("\t", statement.substr(0, statement.find_first_of(" \t")), " .Lstint.",
             operand_of(statement));
      is_global_part_.try_emplace(operand_of(statement), false);
    } else {
      output_ += lines_[index];
    }
  }

  void rewrite_entry(std::size_t index) {
    // The large code model works out the hook's address before calling it.
    for (Text hook = lines_[index]; !hook.empty() && !statement_of(hook).starts_with("call");) {
      hook = std::exchange(next_instruction(index), {});
    }
    Text& next = next_instruction(index);
    const Text following = statement_of(next);
    if (following.starts_with("pop") && following.ends_with("r10")) {
      // A nested function saves its static chain around the call; the sled belongs after that.
      append(following, "; ");
      next = {};
    }
    // The table's rows go with the section that holds the function when the linker drops that.
    anchor_ = anchors_.try_emplace(section_, sleds_).first->second;
    append(".p2align 2; 1: ");  // -mrecord-mcount refers to the hook's label.
    add_sled(abi::SledKind::entry, kEntrySled);
    is_hooked_ = true;
    if (count_splits(function_) > 0) append("; .Lstint.", function_, ":");
  }

  // A part may be a mere alias, with no sled to skip. With -flto, it may lie in another file.
  void complete_part_bodies() {
    for (const auto& [part, is_global] : is_global_part_) {
      append(".ifndef .Lstint.", part, "; .ifdef ", part, "; .set .Lstint.", part, ", ", part,
             "; .endif; .endif\n");
      if (is_global) append(".globl .Lstint.", part, "; .hidden .Lstint.", part, "\n");
    }
  }

  void rewrite_exit(Text& next) {
    const Text following = statement_of(next);
    if (following == "ret" || following == "rep ret") {
      add_sled(abi::SledKind::ret, kReturnSled);
      next = {};
    } else {
      append(".p2align 1; ");
      add_sled(abi::SledKind::tail_call, kTailCallSled);
    }
  }

  void add_sled(abi::SledKind kind, Text code) {
    const std::string label = ".Lstint" + std::to_string(sleds_++);
    append(label, ": ", code, "; .pushsection stint_sleds,\"ao?\",@progbits,.Lstint",
           std::to_string(anchor_), "; .p2align 2; .long ", label, "-., ",
           std::to_string(static_cast<int>(kind)), "; .popsection");
  }

  template <typename... Parts>
  void append(const Parts&... parts) {
    ((output_ += parts), ...);
  }

  std::vector<Text> lines_;
  std::string output_;
  Text function_;
  Text section_;
  bool is_hooked_ = false;
  std::map<Text, bool> is_global_part_;
  std::unordered_map<Text, std::size_t> anchors_;  // Each section's first sled.
  std::size_t anchor_ = 0;
  std::size_t sleds_ = 0;
};

}  // namespace

bool has_hook_calls(std::string_view assembly) { return contains(assembly, "__fentry__"); }

std::string insert_sleds(std::string_view assembly) { return Rewriter(assembly).rewrite(); }

}  // namespace stint
