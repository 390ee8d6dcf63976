// Decides which functions are worth timing.
#pragma once

#include <cstdint>
#include <span>

#include "runtime/thread.h"

namespace stint::runtime {

inline constexpr std::uint32_t kCallsPerReview = 1024;

// Called after every kCallsPerReview timed calls of a site: demotes it if it is hot and tiny.
STINT_SLOW_PATH void review(Thread& thread, Site& site);

// Called with each sample's untimed frames: times again a function that is no longer tiny.
void watch_demoted_functions(Thread& thread, std::span<const Code* const> frames,
                             raw::Ticks weight);

// Times again the function that the observer saw blocking, if any.
void serve_promotion_requests(Thread& thread);

// Counts a call, by the address that its entry hook returns to, without touching the call tree.
bool count_without_site(Thread& thread, Address pc);

}  // namespace stint::runtime
