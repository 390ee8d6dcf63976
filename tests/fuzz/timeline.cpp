// The input is the words of one page of events, read through a window in a small tree of paths.
#include <cstdlib>
#include <utility>

#include "store/timeline/recorded_trace.h"

namespace stint {
namespace {

// Aborts unless the events are as EventConsumer promises.
class OrderCheck final : public EventConsumer {
 public:
  void enter(ThreadId /*thread*/, Cost time, FunctionId function,
             const Detail& /*detail*/) override {
    reach(time);
    open_.push_back(function);
  }
  void leave(ThreadId /*thread*/, Cost time, FunctionId function, Cost /*start*/,
             Ending /*ending*/) override {
    reach(time);
    if (open_.empty() || open_.back() != function) std::abort();
    open_.pop_back();
  }
  bool is_balanced() const { return open_.empty(); }

 private:
  void reach(Cost time) {
    if (std::exchange(time_, time) > time) std::abort();
  }

  Cost time_ = 0;
  std::vector<FunctionId> open_;
};

void read_as_events(std::string_view input) {
  using raw::SiteKind;
  Profile profile;
  profile.functions.resize(2);
  profile.threads.resize(1);
  profile.elapsed = 1'000'000;
  EventLane lane;
  lane.paths = {{},
                {SiteKind::root},
                {SiteKind::function, 1},
                {SiteKind::unwound, 2, 1},
                {SiteKind::scope, 3}};
  const Timeline timeline{1'000'000'000, 0, 0, 0, {{10, 5000}, {9000, 900'000}}, {lane}};

  PageBatch batch;
  batch.words.resize(input.size() / sizeof(raw::EventWord));
  input.copy(reinterpret_cast<char*>(batch.words.data()),
             batch.words.size() * sizeof(raw::EventWord));
  batch.pages = {
      {.words = static_cast<std::uint32_t>(batch.words.size()), .id = 1, .restates = true}};
  std::vector<Warning> warnings;
  const auto batches = [&](TickSpan, std::vector<Warning>&, const auto& visit) { visit(batch); };
  const auto trace =
      open_recorded_trace("input", profile, timeline, batches, {100, 800'000}, warnings);
  trace->summarize();
  OrderCheck check;
  trace->stream(check);
  if (!check.is_balanced()) std::abort();
}

}  // namespace
}  // namespace stint

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  stint::read_as_events({reinterpret_cast<const char*>(data), size});
  return 0;
}
