#include "record/control/switching.h"

#include <atomic>

#include "record/process.h"
#include "store/raw_durations.h"
#include "support/proc_files.h"

namespace stint {
namespace {

class SumReader {
 public:
  SumReader(const RawImage& image, const raw::Request& request, raw::Ticks time)
      : image_(image), request_(request), until_(time) {
    const raw::Image& header = image.header();
    if (header.end != 0 || header.exec_time != 0) {
      until_ = std::max(header.end, header.exec_time);
    } else if (!is_running(header.pid)) {
      until_ = 0;
    }
  }

  Baseline::Sums read() && {
    image_.for_each<raw::Thread>(
        raw::BlockKind::thread, 0,
        [&](raw::Ref ref, const raw::Thread& thread) { add(ref, thread); });
    return std::move(sums_);
  }

 private:
  template <typename Record>
  void add_records(raw::BlockKind kind, raw::Ref thread) {
    image_.for_each<Record>(kind, thread, [&](raw::Ref ref, Record record) {
      Baseline::for_each_sum(ref, record, [&](raw::Ref at, std::uint64_t sum) {
        if (sum != 0) sums_[at] = sum;
      });
    });
  }

  void add(raw::Ref ref, const raw::Thread& thread) {
    add_records<raw::Node>(raw::BlockKind::nodes, ref);
    add_records<raw::Site>(raw::BlockKind::sites, ref);
    add_records<raw::Sample>(raw::BlockKind::samples, ref);
    for (const auto& site : durations_by_site(image_, ref)) {
      site.second.for_each_bucket([&](unsigned bucket, std::uint64_t calls) {
        sums_[Baseline::bucket_address(site.first, bucket)] = calls;
      });
    }
    image_.for_each<raw::Demotion>(
        raw::BlockKind::demotions, 0, [&](raw::Ref, const raw::Demotion& demotion) {
          const raw::Ref counter = ref + STINT_GS_COUNTERS + demotion.counter * sizeof(raw::Ref);
          sums_[counter] = image_.word(counter);
        });

    // The thread will give its current node the time since its last event, unless that was spent
    // waiting for this very answer.
    const bool is_asking = request_.thread == ref && request_.pid == image_.header().pid;
    const raw::Ticks last = image_.word(ref + offsetof(raw::Thread, last));
    if (is_asking || thread.end != 0 || last == 0 || last >= until_) return;
    const raw::Ref current = image_.word(ref + offsetof(raw::Thread, current));
    const auto add_pending = [&](raw::Ref at) { sums_[at] = image_.word(at) + until_ - last; };
    add_pending(current + offsetof(raw::Node, self));
    if (thread_state(image_.header().pid, thread.id) != 'R') {
      add_pending(current + offsetof(raw::Node, blocked));
    }
  }

  const RawImage& image_;
  const raw::Request& request_;
  raw::Ticks until_;
  Baseline::Sums sums_;
};

}  // namespace

void Switcher::serve(const raw::Request& request) {
  const bool is_reset = request.kind == raw::RequestKind::reset;
  if (!is_reset && (request.kind == raw::RequestKind::pause) == switches_.is_paused()) return;
  const raw::Ticks time = session_.now();
  for (const std::filesystem::path& path : image_files(session_.folder())) {
    const RawImage image(path);
    if (!image.is_valid()) continue;
    Baseline baseline(path, switches_.is_paused());
    if (is_reset) {
      baseline.reset(SumReader(image, request, time).read());
    } else {
      baseline.toggle(SumReader(image, request, time).read());
    }
    baseline.save(path);
  }

  raw::Control& control = session_.header().control;
  if (is_reset) {
    switches_.reset(time);
    std::atomic_ref(control.reset_at) = time;
  } else {
    switches_.toggle(time);
    if (switches_.is_paused()) std::atomic_ref(control.paused_at) = time;
    std::atomic_ref(control.is_paused) = switches_.is_paused();
  }
}

}  // namespace stint
