// The launcher stands between a program and its parent, and gets signals that are meant for either.
#pragma once

#include <sys/types.h>
#include <unistd.h>

#include <csignal>
#include <optional>
#include <set>

#include "record/process.h"
#include "record/terminal.h"
#include "support/descriptor.h"

namespace stint {

// Holds back those signals from its construction on, until they can be passed on.
class SignalRelay {
 public:
  SignalRelay();
  SignalRelay(const SignalRelay&) = delete;
  SignalRelay& operator=(const SignalRelay&) = delete;
  ~SignalRelay() { restore(); }

  // For a process forked from the program's own, so that the witness sees nothing that the program
  // does not. It ends with the relay.
  void start_witness(const Words& command) const;
  // For the launcher after that fork, so that it notices if there is no witness.
  void release_witness_end() { witness_end_ = {}; }
  std::set<int> descriptors() const { return {to_witness_.get(), terminal_.descriptor()}; }

  // Puts back the inherited mask and actions.
  void restore() const;

  // Relays signals until the program has ended, and returns its status. If Ctrl-C ended it, this
  // process will die of that too when it exits.
  int wait_for(pid_t program);
  // Takes those that came later, which must not change the launcher's status.
  void take_late_signals();
  bool saw_stop() const { return saw_stop_; }

 private:
  void relay(const siginfo_t& info);
  std::optional<bool> was_sent_to_group(const siginfo_t& info);
  std::optional<bool> ask_witness(const siginfo_t& info, int patience_ms);

  sigset_t relayed_{};
  sigset_t inherited_mask_{};
  void (*inherited_child_action_)(int);
  Descriptor to_witness_;
  Descriptor witness_end_;
  pid_t parent_ = getppid();
  pid_t program_ = 0;
  bool has_program_ended_ = false;
  bool saw_stop_ = false;
  bool saw_ctrl_c_ = false;
  JobTerminal terminal_;
};

}  // namespace stint
