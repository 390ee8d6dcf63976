// Pages of events (format/events.h) outside the ring, and their form in a .stint file.
#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "format/events.h"
#include "store/chunks.h"

namespace stint {

// See raw::EventPage.
struct PageHeader {
  std::uint32_t lane = 0;
  std::uint32_t words = 0;
  std::uint64_t id = 0;
  std::uint64_t follows = 0;
  raw::Ticks start = 0;
  raw::Ticks end = 0;
  bool restates = false;
};

// The contents of one chunk. Each lane's pages are in order, here and from chunk to chunk.
struct PageBatch {
  static constexpr std::size_t kMostPages = 64;

  std::vector<PageHeader> pages;
  std::vector<raw::EventWord> words;  // Those of all the pages, back to back.
  // How long before a page's start a reader may have to begin, to learn its thread's stack.
  raw::Ticks lead_in = 0;

  // Copies a page that its thread may be writing. Adds nothing if it no longer has this id.
  void add(const raw::EventPage& page, std::uint64_t id);
  void clear();
  // In ticks. A page that was never closed lasts for ever.
  TimeSpan times() const;
};

struct RingPage {
  const raw::EventPage* page;
  std::uint64_t id;
};

// Sorts pages so that any run of kMostPages is close in time, and like ones lie together in it.
void order_for_batches(std::span<RingPage> pages);

void pack(const PageBatch& batch, std::string& payload);
// Throws InvalidChunk.
void unpack(std::string_view payload, PageBatch& batch);

}  // namespace stint
