// The columns that the flat table, the tree and the edges have in common.
#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "report/profile/rows.h"

namespace stint {

// What a narrow terminal gives up, from the last to the first. See Column::expendable.
enum Expendable : std::uint8_t { kMargin = 1, kBar, kWaiting, kAllocated, kPerCall, kUnasked };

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

}  // namespace stint
