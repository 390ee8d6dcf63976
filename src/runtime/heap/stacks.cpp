#include "runtime/heap/stacks.h"

#include <utility>

#include "runtime/frames.h"
#include "runtime/heap/overhead.h"

namespace stint::runtime {
namespace {

constexpr std::size_t kMostLogFrames = kMaxUnwoundFrames;
// A scope takes two frames; the function around it, a jumper and the mark of a cut one each.
constexpr std::size_t kSpareLogFrames = 5;

}  // namespace

// A stack's record in the log.
class StackRecord {
 public:
  StackRecord(Lane& lane, std::size_t most_frames)
      : lane_(lane), words_(lane.reserve(1 + 2 * (most_frames + kSpareLogFrames))) {}

  bool has_room() const { return words_ != nullptr; }
  bool is_full() const { return frames_ >= kMostLogFrames; }

  void add(raw::HeapLogFrame frame) {
    words_[1 + 2 * frames_] = frame.owner;
    words_[2 + 2 * frames_++] = frame.address;
  }
  void add_call(const Code& code) { add({record_of(*code.module), code.pc - code.module->bias}); }

  std::uint32_t commit(std::uint32_t number) {
    *words_ = raw::HeapRecord::of(raw::HeapCode::stack, number, frames_).bits;
    lane_.commit(words_ + 1 + 2 * frames_);
    return number;
  }

 private:
  Lane& lane_;
  std::uint64_t* words_;
  std::size_t frames_ = 0;
};

// One walk, which notes the words that decided it.
class Stacks::Walk {
 public:
  Walk(Stacks& stacks, Thread& thread, unwind::Registers registers, StackRecord& record)
      : stacks_(stacks),
        thread_(thread),
        record_(record),
        registers_(registers),
        reader_(thread.stack, registers.sp),
        fp_{&stacks.fp_, registers.fp},
        open_frame_(thread.top) {
    note({&stacks.open_frames_, stacks.open_frames_});
  }

  // Returns whether its checks can safely be read again.
  bool run() {
    unwind::Step step = unwind::Step::caller;
    Address callee_start = address_of(this);  // Any address outside the program stands for malloc.
    while (step == unwind::Step::caller || step == unwind::Step::interrupted) {
      const Code& code = code_at(registers_.pc - (step == unwind::Step::caller ? 1 : 0));
      const Code* jumper = code.jumper_above(std::exchange(callee_start, code.function_start));
      if (jumper != nullptr && step == unwind::Step::caller) record_.add_call(*jumper);
      step = leave(code.rule);
      const bool is_last = step == unwind::Step::outermost || step == unwind::Step::lost;
      add_scopes_below(is_last ? ~Address{0} : registers_.sp);
      if (!code.is_stint && code.pc != 0) record_.add_call(code);
      if (record_.is_full() && !is_last) step = unwind::Step::lost;
    }
    if (step == unwind::Step::lost) record_.add({0, raw::HeapLogFrame::kCut});
    // A walk can stray past the end of a fiber's stack, into a page that may not stay.
    return count_ < kMostChecks &&
           (step != unwind::Step::lost || thread_.stack.contains(last_read_) || !changed_page_);
  }

  std::span<const StackCheck> checks() const { return {stacks_.checks_.data(), count_}; }

  // For unwind::step().
  bool read(Address address, Address& word) {
    if (!reader_.read(address, word)) return false;
    const StackCheck check{reinterpret_cast<const Address*>(address), word};
    if (reads_until_fp_-- == 0) {
      fp_ = check;
    } else {
      note(check);
      changed_page_ = address / kPageBytes != last_read_ / kPageBytes;
      last_read_ = address;
    }
    return true;
  }

 private:
  void note(StackCheck check) {
    if (count_ < kMostChecks) stacks_.checks_[count_++] = check;
  }

  // Most code uses the frame pointer for data, so it is checked only once a frame relies on it.
  unwind::Step leave(unwind::Rule rule) {
    using Kind = unwind::Rule::Kind;
    const bool uses_fp = rule.needs_fp() || rule.fp_offset == unwind::Rule::kFpAtFp;
    if (uses_fp && fp_.slot != nullptr) note(std::exchange(fp_, {}));
    const bool is_plain = rule.kind == Kind::from_sp || rule.kind == Kind::from_fp;
    const int return_reads = rule.return_offset != unwind::Rule::kInLinkRegister ? 1 : 0;
    reads_until_fp_ = is_plain ? return_reads : -1;
    return unwind::step(rule, registers_, *this);
  }

  void add_scopes_below(Address frame_end) {
    for (; open_frame_ != thread_.frames && stack_address(*open_frame_) < frame_end;
         --open_frame_) {
      if (!is_scope(*open_frame_) || record_.is_full()) continue;
      const Site& scope = open_frame_->node->site_state();
      record_.add({scope.name, raw::HeapLogFrame::kScope});
      record_.add_call(code_at(scope.begun_at));
    }
  }

  Stacks& stacks_;
  Thread& thread_;
  StackRecord& record_;
  unwind::Registers registers_;
  StackReader reader_;
  StackCheck fp_;  // Where the frame pointer came from, unless that has been noted.
  const Frame* open_frame_;
  std::size_t count_ = 0;
  int reads_until_fp_ = -1;
  Address last_read_ = 0;
  bool changed_page_ = false;
};

std::uint32_t Stacks::learn_whole(unwind::Registers caller, Thread& thread, Lane& lane) {
  const Overhead overhead;
  StackRecord record(lane, kMostLogFrames);
  if (!record.has_room()) return 0;
  Walk walk(*this, thread, caller, record);
  const bool is_repeatable = walk.run();
  if (!cache_.make_room(walk.checks().size())) return 0;
  const std::uint32_t number = record.commit(cache_.next_number());
  if (is_repeatable) cache_.add(caller.pc, caller.sp, walk.checks());
  return number;
}

std::uint32_t Stacks::learn_innermost(Address pc, Lane& lane) {
  StackRecord record(lane, 1);
  if (!record.has_room() || !cache_.make_room(0)) return 0;
  if (const Code& code = code_at(pc - 1); !code.is_stint) record.add_call(code);
  const std::uint32_t number = record.commit(cache_.next_number());
  cache_.add(pc, 0, {});
  return number;
}

}  // namespace stint::runtime
