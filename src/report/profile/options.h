#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <vector>

#include "analysis/flat.h"

namespace stint {

enum class View : std::uint8_t { flat, tree, callers, edges, lines };
enum class Grouping : std::uint8_t { merged, process, thread };
enum class Order : std::uint8_t {
  usual,
  self,
  total,
  running,
  waiting,
  calls,
  per_call,
  name,
  first
};

inline constexpr std::size_t kNoLimit = std::numeric_limits<std::size_t>::max();

struct ReportOptions {
  View view = View::flat;
  Grouping grouping = Grouping::merged;
  Recursion recursion = Recursion::collapsed;
  Order order = Order::usual;
  bool reversed = false;
  std::size_t limit = kNoLimit;
  std::vector<std::string> patterns = {};  // The functions to list; all if empty.
  std::vector<std::string> columns = {};   // Keys; the usual columns if empty.
  std::string share_of = {};  // "elapsed", or a function's pattern; all self time if empty.
  std::string spread = {};    // "ranks" or "threads", to show that in place of the view.
  bool for_people = true;     // False for CSV and JSON.
  bool latency = false;
  bool waiting = false;
  bool in_ticks = false;
  bool uncorrected = false;  // The profile has been through restore_overhead().
};

}  // namespace stint
