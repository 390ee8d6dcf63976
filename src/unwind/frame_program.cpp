#include "unwind/frame_program.h"

#include <dwarf.h>

#include <utility>

namespace stint::unwind {
namespace {

constexpr unsigned kMaxRemembered = 4;  // Compilers nest one deep.
constexpr std::uint8_t kUntracked = 0xff;
constexpr std::uint8_t kOperandBits = 0x3f;  // The commonest instructions hold an operand.

// One row of the table that the instructions describe.
struct Row {
  // The values of return_offset that are no offset, besides Rule's.
  static constexpr std::int32_t kReturnLost = 1;
  static constexpr std::int32_t kReturnUndefined = 2;

  std::int32_t cfa_offset = 0;
  std::int32_t fp_offset = Rule::kFpUnchanged;
  std::int32_t return_offset = Rule::kInLinkRegister;
  std::uint8_t cfa_register = kUntracked;
  std::uint8_t cfa_addend = 0;
  bool cfa_is_stored = false;
  bool fp_saved_below_sp = false;

  bool fp_slot_is_below_sp() const {
    return cfa_register == cpu::kSp && !cfa_is_stored && fp_offset < 0 &&
           cfa_offset < -std::int64_t{fp_offset};
  }
};

class Interpreter {
 public:
  Interpreter(const FrameProgram& program, std::uintptr_t pc)
      : program_(program), pc_(pc), location_(program.function_start) {}

  Rule run() {
    if (!run(program_.common)) return {};
    initial_ = row_;
    return run(program_.own) ? rule() : Rule{};
  }

 private:
  bool run(Cursor code) {
    while (code.left() != 0 && location_ <= pc_) execute(code);
    return code.ok();
  }

  void execute(Cursor& code) {
    const std::uint8_t byte = code.byte();
    const std::uint8_t operand = byte & kOperandBits;
    switch (byte > kOperandBits ? byte - operand : byte) {
      case DW_CFA_nop:
      case DW_CFA_AARCH64_negate_ra_state:  // Signatures are always stripped.
        return;
      case DW_CFA_advance_loc:
        return advance(operand);
      case DW_CFA_advance_loc1:
        return advance(code.byte());
      case DW_CFA_advance_loc2:
        return advance(code.fixed<std::uint16_t>());
      case DW_CFA_advance_loc4:
        return advance(code.fixed<std::uint32_t>());
      case DW_CFA_offset:
        return save(operand, scaled(code.uleb()));
      case DW_CFA_restore:
        return restore(operand);
      case DW_CFA_def_cfa_offset:
        return set_cfa_offset(static_cast<std::int64_t>(code.uleb()), code);
      case DW_CFA_def_cfa_offset_sf:
        return set_cfa_offset(scaled(code.sleb()), code);
      case DW_CFA_def_cfa_expression:
        return set_cfa_expression(code.take(code.uleb()));
      case DW_CFA_remember_state:
        if (depth_ == kMaxRemembered) return code.fail();
        remembered_[depth_++] = row_;
        return;
      case DW_CFA_restore_state:
        if (depth_ == 0) return code.fail();
        row_ = remembered_[--depth_];
        return;
      case DW_CFA_GNU_args_size:
        code.uleb();
        return;
      default:
        return execute_on_register(byte, code.uleb(), code);
    }
  }

  void execute_on_register(std::uint8_t instruction, std::uint64_t number, Cursor& code) {
    switch (instruction) {
      case DW_CFA_def_cfa:
        set_cfa_register(number);
        return set_cfa_offset(static_cast<std::int64_t>(code.uleb()), code);
      case DW_CFA_def_cfa_sf:
        set_cfa_register(number);
        return set_cfa_offset(scaled(code.sleb()), code);
      case DW_CFA_def_cfa_register:
        return set_cfa_register(number);
      case DW_CFA_offset_extended:
        return save(number, scaled(code.uleb()));
      case DW_CFA_offset_extended_sf:
        return save(number, scaled(code.sleb()));
      case DW_CFA_GNU_negative_offset_extended:
        return save(number, scaled(-code.uleb()));
      case DW_CFA_restore_extended:
        return restore(number);
      case DW_CFA_same_value:
        return set(number, Rule::kFpUnchanged, Rule::kInLinkRegister);
      case DW_CFA_undefined:
        return set(number, Rule::kFpLost, Row::kReturnUndefined);
      case DW_CFA_expression:
        return save_at_expression(number, code.take(code.uleb()));
      case DW_CFA_val_expression:
        code.take(code.uleb());
        return lose(number);
      case DW_CFA_register:
      case DW_CFA_val_offset:
      case DW_CFA_val_offset_sf:
        code.uleb();
        return lose(number);
      default:
        return code.fail();
    }
  }

  void advance(std::uint64_t delta) { location_ += delta * program_.code_alignment; }

  // Multiplies unsigned, since damaged tables may overflow.
  std::int64_t scaled(std::uint64_t factor) const {
    return static_cast<std::int64_t>(factor * static_cast<std::uint64_t>(program_.data_alignment));
  }

  // Gives register `number` whichever of the two places applies to it.
  void set(std::uint64_t number, std::int32_t fp_offset, std::int32_t return_offset) {
    if (number == cpu::kReturnAddress) row_.return_offset = return_offset;
    if (number != cpu::kFp) return;
    row_.fp_offset = fp_offset;
    row_.fp_saved_below_sp = row_.fp_slot_is_below_sp();
  }

  void lose(std::uint64_t number) { set(number, Rule::kFpLost, Row::kReturnLost); }
  void restore(std::uint64_t number) { set(number, initial_.fp_offset, initial_.return_offset); }

  void save(std::uint64_t number, std::int64_t offset) {
    if (offset >= 0 || !std::in_range<std::int32_t>(offset)) return lose(number);
    set(number, static_cast<std::int32_t>(offset), static_cast<std::int32_t>(offset));
  }

  void save_at_expression(std::uint64_t number, Cursor expression) {
    const bool at_fp = expression.byte() == DW_OP_breg0 + cpu::kFp && expression.sleb() == 0 &&
                       expression.left() == 0;
    set(number, at_fp ? Rule::kFpAtFp : Rule::kFpLost, Row::kReturnLost);
  }

  void set_cfa_register(std::uint64_t number) {
    row_.cfa_register = number == cpu::kSp || number == cpu::kFp ? number : kUntracked;
    row_.cfa_is_stored = false;
    row_.cfa_addend = 0;
  }

  void set_cfa_offset(std::int64_t offset, Cursor& code) {
    if (!std::in_range<std::int32_t>(offset)) code.fail();
    row_.cfa_offset = static_cast<std::int32_t>(offset);
  }

  // Knows the shapes that compilers, linkers and common assembly use. All start from a register.
  void set_cfa_expression(Cursor expression) {
    set_cfa_register(expression.byte() - DW_OP_breg0);
    set_cfa_offset(expression.sleb(), expression);
    if (expression.left() != 0) {
      const std::uint8_t operation = expression.byte();
      if (operation == DW_OP_deref) {
        read_stored_cfa(expression);
      } else if (operation == DW_OP_breg0 + cpu::kReturnAddress) {
        read_plt_cfa(expression);
      } else {
        expression.fail();
      }
    }
    if (!expression.ok() || expression.left() != 0) row_.cfa_register = kUntracked;
  }

  void read_stored_cfa(Cursor& expression) {
    row_.cfa_is_stored = true;
    if (expression.left() == 0) return;
    expect(expression, DW_OP_plus_uconst);
    const std::uint64_t addend = expression.uleb();
    if (!std::in_range<std::uint8_t>(addend)) expression.fail();
    row_.cfa_addend = addend;
  }

  // Adds ((pc & 15) >= N) << 3: from its byte N on, a PLT entry has pushed a word.
  void read_plt_cfa(Cursor& expression) {
    expect(expression, 0, DW_OP_lit15, DW_OP_and);
    const unsigned pushed_from = expression.byte() - DW_OP_lit0;
    expect(expression, DW_OP_ge, DW_OP_lit3, DW_OP_shl, DW_OP_plus);
    if (pc_ % 16 >= pushed_from) set_cfa_offset(std::int64_t{row_.cfa_offset} + 8, expression);
  }

  static void expect(Cursor& expression, auto... bytes) {
    if (((expression.byte() != bytes) || ...)) expression.fail();
  }

  Rule rule() const {
    using Kind = Rule::Kind;
    if (row_.return_offset == Row::kReturnUndefined) return {.kind = Kind::outermost};
    if (row_.cfa_register == kUntracked) return {};
    const bool from_sp = row_.cfa_register == cpu::kSp;
    if (program_.is_signal_frame && from_sp && row_.cfa_is_stored &&
        row_.cfa_offset == cpu::kSignalSpOffset) {
      return {.kind = Kind::signal};
    }
    if (row_.return_offset == Row::kReturnLost ||
        (row_.return_offset == Rule::kInLinkRegister && !cpu::kHasLinkRegister)) {
      return {};
    }

    Rule rule{row_.cfa_offset, row_.fp_offset, row_.return_offset, row_.cfa_addend};
    if (row_.cfa_is_stored) {
      rule.kind = from_sp ? Kind::stored_sp : Kind::stored_fp;
    } else {
      rule.kind = from_sp ? Kind::from_sp : Kind::from_fp;
    }
    // Compilers do not say when an epilogue has popped fp. Its old slot cannot be trusted after
    // that: the call of an exit hook overwrites it.
    if ((row_.fp_slot_is_below_sp() && !row_.fp_saved_below_sp) ||
        (row_.fp_offset == Rule::kFpAtFp && rule.kind == Kind::from_sp)) {
      rule.fp_offset = Rule::kFpUnchanged;
    }
    return rule;
  }

  const FrameProgram& program_;
  const std::uintptr_t pc_;
  std::uintptr_t location_;
  Row row_;
  Row initial_;
  Row remembered_[kMaxRemembered];
  unsigned depth_ = 0;
};

}  // namespace

Rule rule_at(const FrameProgram& program, std::uintptr_t pc) {
  return Interpreter(program, pc).run();
}

}  // namespace stint::unwind
