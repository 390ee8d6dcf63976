// The private folder in which a run's raw recording grows.
#pragma once

#include <filesystem>
#include <string>

#include "format/raw.h"
#include "record/options.h"
#include "support/descriptor.h"

namespace stint {

inline constexpr const char* kSessionFolderPrefix = "stint-";

// Forked processes share its header, and its lock.
class Session {
 public:
  // Creates the folder, holding the lock that says "not yet finished".
  explicit Session(const RecordOptions& options);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  const std::filesystem::path& folder() const { return folder_; }
  raw::Session& header() const { return *header_; }
  raw::Ticks now() const;

  // Sets the environment with which a program joins the session.
  void export_to_environment() const;

  // The lock is free once every process that has it has called this, run a program or ended.
  void release_lock() { lock_ = {}; }
  int lock_descriptor() const { return lock_.get(); }
  void remove() const;

 private:
  std::filesystem::path folder_;
  Descriptor lock_;
  raw::Session* header_ = nullptr;
};

// Blocks until the session's collector has written its file, or has died.
void wait_for_collector(const std::filesystem::path& folder);

// The path to read for a recording. If its program has just died, this waits for the collector. If
// the file is not there because the run goes on or nobody finished it, this gives the raw folder.
std::string locate_recording(const std::string& path);

}  // namespace stint
