#include "store/observed_waits.h"

#include "store/schema.h"
#include "support/mapped_file.h"
#include "support/output_file.h"

namespace stint {

template <>
struct Schema<ObservedFrame> {
  static void columns(auto column) {
    column(1, &ObservedFrame::module);
    column(2, &ObservedFrame::address);
  }
};

template <>
struct Schema<ObservedWait> {
  static void fields(auto field) {
    field(1, &ObservedWait::node);
    field(2, &ObservedWait::kind);
    field(3, &ObservedWait::frames);
    field(4, &ObservedWait::weight);
    field(5, &ObservedWait::looks);
  }
};

template <>
struct Schema<ObservedStretch> {
  static void columns(auto column) {
    column(1, &ObservedStretch::thread);
    column(2, &ObservedStretch::last);
    column(3, &ObservedStretch::blocked);
    column(4, &ObservedStretch::still_blocked_at);
  }
};

template <>
struct Schema<ObservedLongWait> {
  static void columns(auto column) {
    column(1, &ObservedLongWait::wait);
    column(2, Delta{&ObservedLongWait::from});
    column(3, Delta{&ObservedLongWait::to});
  }
};

template <>
struct Schema<ObservedWaits> {
  static void fields(auto field) {
    field(1, &ObservedWaits::modules);
    field(2, &ObservedWaits::waits);
    field(3, &ObservedWaits::stretches);
    field(8, &ObservedWaits::long_waits);
  }
};

namespace {

std::string waits_path(std::filesystem::path image) { return image.replace_extension(".waits"); }

bool is_sound(const ObservedWaits& observed) {
  const auto has_module = [&](ObservedFrame frame) {
    return frame.module < observed.modules.size();
  };
  return std::ranges::all_of(observed.waits, [&](const ObservedWait& wait) {
    return static_cast<std::size_t>(wait.kind) < kWaitKinds &&
           std::ranges::all_of(wait.frames, has_module);
  });
}

}  // namespace

void write_observed_waits(const std::filesystem::path& image, const ObservedWaits& observed) {
  OutputFile file(waits_path(image));
  file.write(encode(observed));
  file.commit();
}

ObservedWaits read_observed_waits(const std::filesystem::path& image) {
  // Most short programs have none, and an exception is dear.
  if (std::error_code absent; !std::filesystem::exists(waits_path(image), absent)) return {};
  try {
    auto observed = decode<ObservedWaits>(MappedFile(waits_path(image)).bytes());
    if (is_sound(observed)) return observed;
  } catch (const Error&) {
  } catch (const protozero::exception&) {
  }
  return {};
}

}  // namespace stint
