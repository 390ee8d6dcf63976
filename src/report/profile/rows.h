// The rows of the flat table, the tree and the edges: which are listed, and in what order.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "report/profile/section.h"
#include "report/table/table.h"

namespace stint {

struct Row {
  const Figures* figures = nullptr;
  FunctionId function = 0;
  std::uint32_t level = 0;
  const FlatRow* flat = nullptr;  // Set if the row is a function and not one of its paths.
  std::size_t index = 0;          // Of what it shows, in its analysis.

  static Row of(const FlatRow& row) { return {&row, row.function, row.level, &row}; }

  bool has_every_call() const { return !figures->demoted || (flat != nullptr && level == 0); }
  std::uint64_t calls() const {
    return flat != nullptr && level == 0 ? flat->calls() : figures->timed_calls;
  }
};

// A table of one view, and what the limit cut from it.
struct Listing {
  Table table;
  std::size_t omitted = 0;
  Cost omitted_self = 0;
};

// Sorts as the options ask, or else by `usual`: largest first, and then by name.
void sort_rows(std::span<Row> rows, const Section& section, Order usual);

// Also drops the rows past the limit, and counts them in `listing`.
void sort_and_cut(std::vector<Row>& rows, const Section& section, Order usual, Listing& listing);

// The functions that the section lists, sorted and cut to the limit.
std::vector<Row> listed_functions(const Section& section, Order usual, Listing& listing);

}  // namespace stint
