// Dealings with the collector, the process that finishes the recording.
#pragma once

namespace stint::runtime {

// Lets the collector read this process's stacks, which Yama allows only to ancestors by default.
void admit_collector();

// Where no launcher does, waits for the file, so that it is there once the program has exited.
void hand_over_to_collector();

}  // namespace stint::runtime
