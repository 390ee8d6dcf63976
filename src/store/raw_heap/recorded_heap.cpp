#include "store/raw_heap/recorded_heap.h"

#include <algorithm>

#include "store/raw_heap/spool.h"

namespace stint {

class RecordedHeap::Events : public HeapEventSource {
 public:
  struct Process {
    std::uint32_t index;
    const HeapSpool* spool;
    std::vector<StackId> stacks;  // By the spool's numbers.
  };
  std::vector<Process> processes;

  std::vector<Warning> read(const HeapEventSink& sink) const override {
    for (const Process& process : processes) {
      process.spool->read([&](std::span<HeapEvent> events) {
        for (HeapEvent& event : events) event.stack = translate(event.stack, process.stacks);
        sink(process.index, events);
      });
    }
    return {};
  }
};

// Fills in the frames and stacks of one image's heap. HeapMerger later joins those that are equal.
class RecordedHeap::StackNames {
 public:
  StackNames(RecordedHeap& owner, const RawImage& image, Heap& heap)
      : owner_(owner), image_(image), modules_(owner.files_.of(image)), heap_(heap) {}

  // Returns the named stack for each raw one.
  std::vector<StackId> name(const RawHeap& source) && {
    std::vector<Frames> calls(source.frames.size());
    std::ranges::transform(source.frames, calls.begin(),
                           [&](const RawHeapFrame& frame) { return frames_at(frame.code); });
    std::vector<Named> named;
    std::vector<StackId> table;
    named.reserve(source.stacks.size());
    table.reserve(source.stacks.size());
    heap_.stacks.reserve(source.stacks.size());
    for (const HeapStack& stack : source.stacks) {
      const Named outer = stack.parent == kNoStack ? Named{} : named[stack.parent];
      const auto scope = source.frames[stack.frame].scope_name;
      const Frames& call = calls[stack.frame];
      named.push_back(scope != 0 ? name_scope(outer, scope, *call.call) : name_call(outer, call));
      table.push_back(named.back().stack);
    }
    return table;
  }

 private:
  // What comes before the program's own code is left out, if any of that follows.
  enum class Stage : std::uint8_t { nothing, entry_point, starting, running };

  struct Frames {
    const Call* call = nullptr;
    std::uint32_t first = 0;  // In Heap::frames.
    std::size_t count() const { return call != nullptr ? call->frames.size() : 0; }
  };

  struct Named {
    StackId stack = kNoStack;
    // The innermost call's frames from `placed` on follow `base`; a scope may go among them.
    StackId base = kNoStack;
    Frames frames;
    std::size_t placed = 0;
    Stage stage = Stage::nothing;
  };

  Frames frames_at(raw::HeapLogFrame code) {
    const auto module = modules_.find(code.owner);
    const Call& call =
        owner_.call_at(module != modules_.end() ? module->second : nullptr, code.address);
    const Frames frames{&call, static_cast<std::uint32_t>(heap_.frames.size())};
    heap_.frames.insert(heap_.frames.end(), call.frames.begin(), call.frames.end());
    return frames;
  }

  StackId extend(StackId stack, std::uint32_t first_frame, std::size_t from, std::size_t to) {
    for (; from < to; ++from) {
      heap_.stacks.push_back({stack, static_cast<std::uint32_t>(first_frame + from)});
      stack = static_cast<StackId>(heap_.stacks.size() - 1);
    }
    return stack;
  }

  Named name_call(const Named& outer, const Frames& frames) {
    Named named{.base = outer.stack, .frames = frames, .stage = Stage::running};
    const Call& call = *named.frames.call;
    if (outer.stage == Stage::nothing && call.frames.front().kind != HeapFrame::Kind::cut) {
      named.stage = Stage::entry_point;
    } else if (outer.stage != Stage::running && call.is_system) {
      named.stage = Stage::starting;
    }
    if ((outer.stage == Stage::starting) != (named.stage == Stage::starting)) named.base = kNoStack;
    // A .part or .cold continues the function that it was split from.
    if (call.is_part && named.base != kNoStack &&
        heap_.frames[heap_.stacks[named.base].frame].function == call.frames.front().function)
      named.base = heap_.stacks[named.base].parent;
    named.stack = extend(named.base, named.frames.first, 0, call.frames.size());
    return named;
  }

  // A scope goes inside the inlined functions that it began in, and outside the rest.
  Named name_scope(Named named, raw::Ref scope_name, const Call& beginning) {
    const Frames frames = named.frames;
    const std::vector<HeapFrame>& begun = beginning.frames;
    std::size_t shared = std::min<std::size_t>(1, frames.count());
    while (shared < std::min(frames.count(), begun.size()) &&
           frames.call->frames[shared].function == begun[shared].function)
      ++shared;
    shared = std::max(shared, named.placed);

    const auto [scope, is_new] = scopes_.try_emplace(scope_name, heap_.frames.size());
    if (is_new) {
      heap_.frames.push_back(
          {std::string(image_.text(scope_name)), "", "", 0, HeapFrame::Kind::scope});
    }
    named.base =
        extend(extend(named.base, frames.first, named.placed, shared), scope->second, 0, 1);
    named.stack = extend(named.base, frames.first, shared, frames.count());
    named.placed = shared;
    named.stage = Stage::running;
    return named;
  }

  RecordedHeap& owner_;
  const RawImage& image_;
  absl::flat_hash_map<raw::Ref, CodeFile*> modules_;
  Heap& heap_;
  absl::flat_hash_map<raw::Ref, std::uint32_t> scopes_;
};

RecordedHeap::RecordedHeap(CodeFiles& files, FunctionNames& names, Profile& profile)
    : files_(files),
      names_(names),
      profile_(profile),
      earlier_functions_(profile.functions.size()),
      events_(std::make_shared<Events>()) {}

RecordedHeap::~RecordedHeap() = default;

const RecordedHeap::Call& RecordedHeap::call_at(CodeFile* file, std::uint64_t address) {
  std::unique_ptr<Call>& call = calls_[{file, address}];
  if (call) return *call;
  call = std::make_unique<Call>();
  if (address == raw::HeapLogFrame::kCut) {
    call->frames.push_back({"[stack cut]", "", "", 0, HeapFrame::Kind::cut});
    return *call;
  }
  const NamedFrame named = names_.function(file, address);
  const Function& function = profile_.functions[named.function];
  call->is_system = named.is_system;
  call->is_part = named.is_part;
  if (!function.module.empty() && !file->symbols.lines_are_costly()) {
    for (SourceLine& line : file->symbols.lines_at(address)) {
      call->frames.push_back({std::move(line.function), function.module, std::move(line.file),
                              line.line, HeapFrame::Kind::inlined});
    }
    std::ranges::reverse(call->frames);
  }
  if (call->frames.empty()) call->frames.emplace_back().module = function.module;
  call->frames.front().function = function.name;
  call->frames.front().kind = HeapFrame::Kind::function;
  if (!named.is_system && named.function >= earlier_functions_) unlisted_.insert(named.function);
  return *call;
}

void RecordedHeap::add(const RawImage& image, RawHeap raw) {
  Heap& heap = raw.heap;
  std::vector<StackId> stacks = StackNames(*this, image, heap).name(raw);
  for (HeapSite& site : heap.sites) site.stack = translate(site.stack, stacks);
  for (HeapFinding& finding : heap.findings) {
    for (StackId* stack : stacks_of(finding)) *stack = translate(*stack, stacks);
  }
  HeapProcess& process = heap.processes.front();
  process.id = image.header().pid;
  process.command = readable_command(image.text(image.header().command));
  process.allocator = image.text(raw.allocator);

  const std::vector<StackId> merged = merger_.add(heap);
  for (StackId& stack : stacks) stack = translate(stack, merged);
  if (raw.events != nullptr)
    events_->processes.push_back({processes_, raw.events, std::move(stacks)});
  ++processes_;
}

void RecordedHeap::finish() && {
  if (processes_ == 0) return;
  Heap& heap = profile_.heap.emplace(std::move(merger_).finish());
  if (!events_->processes.empty()) heap.events = events_;
  warn_of_findings(heap.findings, profile_.warnings);

  // A function that allocated gets a row in reports, though no sample or hook has met it.
  if (unlisted_.empty() || profile_.processes.empty()) return;
  if (profile_.threads.empty()) profile_.threads.emplace_back().id = profile_.processes.front().id;
  for (const FunctionId function : unlisted_)
    profile_.threads.front().nodes.push_back({.function = function});
}

}  // namespace stint
