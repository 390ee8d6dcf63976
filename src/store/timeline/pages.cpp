#include "store/timeline/pages.h"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <limits>

#include "store/message.h"

namespace stint {
namespace {

struct PageList {
  std::vector<PageHeader> pages;
};

}  // namespace

template <>
struct Schema<PageHeader> {
  static void columns(auto column) {
    column(1, &PageHeader::lane);
    column(2, &PageHeader::words);
    column(3, &PageHeader::id);
    column(4, &PageHeader::follows);
    column(5, &PageHeader::start);
    column(6, &PageHeader::end);
    column(7, &PageHeader::restates);
  }
};

template <>
struct Schema<PageList> {
  static void fields(auto field) { field(1, &PageList::pages); }
};

namespace {

constexpr std::size_t kPlanes = sizeof(raw::EventWord);

// Words are stored as four planes, one for each of their bytes: paths repeat, and times do not.
void split_planes(const raw::EventWord* __restrict words, std::size_t count,
                  char* __restrict planes) {
#pragma omp simd
  for (std::size_t index = 0; index < count; ++index) {
#pragma GCC unroll 4
    for (std::size_t plane = 0; plane < kPlanes; ++plane) {
      planes[plane * count + index] = static_cast<char>(words[index] >> 8 * plane);
    }
  }
}

void join_planes(const unsigned char* __restrict planes, std::size_t count,
                 raw::EventWord* __restrict words) {
#pragma omp simd
  for (std::size_t index = 0; index < count; ++index) {
    words[index] = planes[index] | planes[count + index] << 8 | planes[2 * count + index] << 16 |
                   raw::EventWord{planes[3 * count + index]} << 24;
  }
}

}  // namespace

void PageBatch::add(const raw::EventPage& page, std::uint64_t id) {
  const raw::Ticks end = __atomic_load_n(&page.end, __ATOMIC_ACQUIRE);
  const std::uint32_t used = std::min(__atomic_load_n(&page.used, __ATOMIC_ACQUIRE), page.kWords);
  const PageHeader header{page.lane, used, id, page.follows, page.start, end, page.restates != 0};
  const raw::Ticks restated_at = std::min(page.restated_at, header.start);
  words.insert(words.end(), page.words.begin(), page.words.begin() + used);
  std::atomic_thread_fence(std::memory_order_acquire);
  if (__atomic_load_n(&page.id, __ATOMIC_RELAXED) != id) return words.resize(words.size() - used);
  pages.push_back(header);
  if (!header.restates) lead_in = std::max(lead_in, header.start - restated_at + 1);
}

void PageBatch::clear() {
  pages.clear();
  words.clear();
}

TimeSpan PageBatch::times() const {
  constexpr Cost kForEver = std::numeric_limits<Cost>::max();
  TimeSpan span{kForEver, 0};
  for (const PageHeader& page : pages) {
    span.first = std::min(span.first, static_cast<Cost>(page.start));
    span.last = std::max(span.last, page.end != 0 ? static_cast<Cost>(page.end) : kForEver);
  }
  return span;
}

void order_for_batches(std::span<RingPage> pages) {
  std::ranges::sort(pages, {}, &RingPage::id);
  std::vector<std::pair<std::uint32_t, RingPage>> batch;
  for (std::size_t first = 0; first < pages.size(); first += PageBatch::kMostPages) {
    const auto some = pages.subspan(first, std::min(PageBatch::kMostPages, pages.size() - first));
    batch.clear();
    // The lane is read once, as the page may be reused meanwhile.
    for (const RingPage& page : some) batch.emplace_back(page.page->lane, page);
    std::ranges::stable_sort(batch, {}, &std::pair<std::uint32_t, RingPage>::first);
    std::ranges::transform(batch, some.begin(), [](const auto& entry) { return entry.second; });
  }
}

void pack(const PageBatch& batch, std::string& payload) {
  const std::string list = encode(PageList{batch.pages});
  const auto list_bytes = static_cast<std::uint32_t>(list.size());
  payload.resize(sizeof list_bytes + list.size() + batch.words.size() * kPlanes);
  std::memcpy(payload.data(), &list_bytes, sizeof list_bytes);
  char* const planes = std::ranges::copy(list, payload.data() + sizeof list_bytes).out;
  split_planes(batch.words.data(), batch.words.size(), planes);
}

void unpack(std::string_view payload, PageBatch& batch) {
  std::uint32_t list_bytes = 0;
  require(payload.size() >= sizeof list_bytes, "it has no list of pages");
  std::memcpy(&list_bytes, payload.data(), sizeof list_bytes);
  payload.remove_prefix(sizeof list_bytes);
  require(list_bytes <= payload.size(), "its list of pages is cut");
  batch.pages = decode<PageList>(payload.substr(0, list_bytes)).pages;
  payload.remove_prefix(list_bytes);

  std::size_t count = 0;
  for (const PageHeader& page : batch.pages) count += page.words;
  require(count * kPlanes == payload.size(), "its pages do not fill it");
  batch.words.resize(count);
  join_planes(reinterpret_cast<const unsigned char*>(payload.data()), count, batch.words.data());
}

}  // namespace stint
