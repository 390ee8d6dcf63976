// The views of a profile's page.
#pragma once

#include "analysis/events/timeline_sketch.h"
#include "analysis/heap/owners.h"
#include "report/heap/tables.h"
#include "report/html/page.h"
#include "report/profile/section.h"

namespace stint {

// `of_heap` follows the findings about time.
void write_summary_view(Page& page, const Section& section, std::span<const Headline> of_heap);
void write_flame_view(Page& page, const Section& section);
void write_functions_view(Page& page, const Section& section);
// Shrinks the sketch to the page's room.
void write_timeline_view(Page& page, const Profile& profile, TimelineSketch& sketch);

void write_heap_view(Page& page, const HeapView& view, std::span<const HeapOwner> owners);
std::vector<Headline> heap_headlines(Page& page, const HeapView& view,
                                     std::span<const HeapOwner> owners);

// "worker · Thread 4711", with the process if there are several.
std::string thread_title(const Profile& profile, const Thread& thread);

}  // namespace stint
