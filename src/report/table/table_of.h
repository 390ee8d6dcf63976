#pragma once

#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "report/table/table.h"

namespace stint {

// Builds a table with a row for each item of a vector, which the table keeps alive, or of a span.
template <typename Items>
class TableOf {
 public:
  explicit TableOf(Items items) : items_(std::make_shared<Items>(std::move(items))) {}

  template <typename CellOf>
  TableOf& add(std::string key, std::string heading, Format format, CellOf cell_of) {
    table_.columns.push_back({std::move(key), std::move(heading), format, for_row<Cell>(cell_of)});
    return *this;
  }

  // These two apply to the column that was added last.
  TableOf& shown(bool is_shown) {
    table_.columns.back().shown = is_shown;
    return *this;
  }
  TableOf& expendable(int rank) {
    table_.columns.back().expendable = rank;
    return *this;
  }

  template <typename IsStrong>
  TableOf& strong_if(IsStrong is_strong) {
    table_.is_strong = for_row<bool>(is_strong);
    return *this;
  }

  Table table() {
    table_.rows = items_->size();
    return std::move(table_);
  }

 private:
  template <typename Result, typename OfItem>
  std::function<Result(std::size_t)> for_row(OfItem of_item) const {
    return [items = items_, of_item](std::size_t row) { return of_item((*items)[row]); };
  }

  std::shared_ptr<Items> items_;
  Table table_;
};

}  // namespace stint
