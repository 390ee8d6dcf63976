// The rows and columns that the flat table, the tree and the edges have in common.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <string>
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
void sort_rows(std::vector<Row>& rows, const Section& section, Order usual);

// Drops the rows past the limit, and counts them in `listing`.
void cut_to_limit(std::vector<Row>& rows, const Section& section, Listing& listing);

// The functions that the section lists, sorted and cut to the limit.
std::vector<Row> listed_functions(const Section& section, Order usual, Listing& listing);

// Makes the columns of a table of `rows`.
class RowColumns {
 public:
  using CellOf = std::function<Cell(const Row&)>;

  // The columns keep `analysis` alive, so that the rows can point into it.
  RowColumns(const Section& section, std::vector<Row> rows,
             std::shared_ptr<const void> analysis = nullptr);

  std::size_t size() const { return shared_->rows.size(); }

  Column column(std::string key, std::string heading, Format format, CellOf cell) const;
  // The same, but seen only by programs and by those who choose it.
  Column extra(std::string key, std::string heading, Format format, CellOf cell) const;

  Column name(std::string key = "name") const;
  Column calls() const;
  Column per_call() const;
  Column timing() const;
  Column level() const;
  Column open_calls() const;
  enum class Figure : std::uint8_t { self, total };
  Column cost(Figure figure) const;
  // The figure, its margin, its share and a bar.
  std::vector<Column> leading(Figure figure) const;
  // All waiting, and then each kind.
  std::vector<Column> waiting() const;
  // The timed part of a figure that is null because some calls were not timed.
  std::vector<Column> timed_parts() const;
  Column self_of_total() const;

 private:
  struct Shared {
    std::vector<Row> rows;
    std::shared_ptr<const void> analysis;
  };

  const Section& section_;
  std::shared_ptr<const Shared> shared_;
};

void append(std::vector<Column>& columns, std::vector<Column> more);

Cell name_cell(const Section& section, FunctionId id);
// The cells of a figure, with the right quality.
Cell self_cell(const Section& section, const Figures& figures);
Cell total_cell(const Section& section, const Figures& figures);
Cell uncertainty_cell(const Section& section, const Figures& figures, double margin);
Cell per_call_cell(const Section& section, const Row& row, Cost cost, Quality quality);

// "lock", "I/O" and so on, indexed by WaitKind.
std::string_view wait_label(std::size_t kind);

}  // namespace stint
