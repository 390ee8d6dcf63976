#pragma once

#include <memory>
#include <optional>
#include <string>
#include <utility>

#include "model/builder.h"
#include "model/events.h"
#include "model/profile.h"

namespace stint {

// An input with events, seen through a window: their sums, and the events again on request.
class Trace {
 public:
  // `file` names the input in errors.
  Trace(std::string file, Window window) : file_(std::move(file)), window_(window) {}
  virtual ~Trace() = default;

  // Reads the events and sums them.
  virtual Profile summarize() = 0;
  // Reads the events again. Their functions and threads are those of summarize().
  virtual void stream(EventConsumer& consumer) = 0;

  // The input's own timestamp of time 0.
  virtual Timestamp origin() = 0;
  Window window() const { return window_; }

 protected:
  const std::string& file() const { return file_; }
  // Cuts the elapsed time and each thread's span. Throws if the window starts after the events.
  void fit_to_window(Profile& profile) const;

 private:
  std::string file_;
  Window window_;
};

// Another tool's events, which a Builder repairs.
class ImportedTrace final : public Trace {
 public:
  ImportedTrace(std::string file, std::unique_ptr<EventSource> source, Window window = {});

  Profile summarize() override;
  void stream(EventConsumer& consumer) override;
  Timestamp origin() override;

 private:
  Profile read(EventConsumer& consumer);

  std::unique_ptr<EventSource> source_;
  std::optional<Timestamp> origin_;
};

}  // namespace stint
