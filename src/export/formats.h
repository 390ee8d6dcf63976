// The writers, one file each. The caller commits `out`.
#pragma once

#include "export/stacks.h"
#include "model/profile.h"
#include "model/trace.h"
#include "support/output_file.h"

namespace stint {

// `profile` describes the run that the stacks or events are from.
void write_pprof(const Profile& profile, const Stacks& stacks, OutputFile& out);
void write_callgrind(const Profile& profile, const Stacks& stacks, OutputFile& out);
void write_folded(const Profile& profile, const Stacks& stacks, OutputFile& out);
void write_speedscope(const Profile& profile, const Stacks& stacks, OutputFile& out);

void write_speedscope(const Profile& profile, Trace& trace, OutputFile& out);
void write_chrome(const Profile& profile, Trace& trace, OutputFile& out);
void write_perfetto(const Profile& profile, Trace& trace, OutputFile& out);

}  // namespace stint
