// The data of an HTML page: views, each a list of blocks. web/src/data.ts describes their fields.
#pragma once

#include <absl/container/flat_hash_map.h>

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "analysis/log_histogram.h"
#include "model/function.h"
#include "model/warnings.h"
#include "report/table/table.h"
#include "support/json_writer.h"

namespace stint {

// A figure at the top of a view.
struct Fact {
  std::string label;
  std::string value;
  std::string caption = {};
};

// "42%  parse  spends the most time", over a line of detail.
struct Headline {
  std::string figure;
  std::optional<std::uint32_t> name;  // From Page::name().
  std::string text;
  std::string detail = {};
  std::string_view view = {};  // Where to see more, if not beside the name's function.
  bool alarming = false;
};

enum class BlockWidth : std::uint8_t { full, half };

class Page {
 public:
  // `room` is at most 1, and scales every limit.
  Page(JsonWriter& json, double room) : json_(json), room_(room) {}

  JsonWriter& json() { return json_; }
  // How many there is room for, of what there would usually be `usual`.
  std::size_t limit(std::size_t usual) const;

  // Names are listed once, and referred to by number. A function must outlive the page.
  std::uint32_t name(const Function& function);
  // For names that stand for no row of the profile: equal names are one.
  std::uint32_t shared_name(const Function& function);

  // Tells the reader of the current view what was merged or left out.
  void note(std::string text) { notes_.push_back(std::move(text)); }

  void view(std::string_view id, std::string_view title, const std::function<void()>& blocks);
  void block(std::string_view kind, std::string_view title, const std::function<void()>& fields,
             BlockWidth width = BlockWidth::full);

  // Each of these is a block, unless it would be empty.
  void headlines(std::span<const Headline> headlines);
  void warnings(std::span<const Warning> warnings);
  void facts(std::span<const Fact> facts);
  void table(std::string_view title, Table table, std::size_t most_rows,
             BlockWidth width = BlockWidth::full);

  // The field "table", with the columns that people see. If a name's Cell::identity is set, it
  // must point to a Function.
  void table_field(const Table& table);
  // `unit` is as unit_name() gives it, or "bytes" or "count".
  void histogram_field(const LogHistogram& histogram, std::string_view unit);

  template <typename Items, typename ValueOf>
  void array_field(std::string_view key, const Items& items, ValueOf value_of) {
    json_.key(key).begin_array();
    for (const auto& item : items) json_.value(std::invoke(value_of, item));
    json_.end_array();
  }

  // After the last view: the fields "names" and "signs".
  void closing_fields();

 private:
  struct Name {
    std::string label;
    std::string bare;
    std::string full;
    std::string_view kind;
  };

  std::uint32_t add_name(const Function& function);
  void write_column(const Column& column, std::size_t rows);

  JsonWriter& json_;
  double room_;
  std::vector<Name> names_;
  absl::flat_hash_map<const Function*, std::uint32_t> by_function_;
  absl::flat_hash_map<std::string, std::uint32_t> by_text_;
  absl::flat_hash_map<std::string, std::uint32_t> look_alikes_;
  std::vector<std::string> notes_;
  std::set<Quality> qualities_;
};

// Writes one whole HTML file. `views` is called again, with less room, while it would be too large.
void write_page(std::string_view title, std::string_view subtitle,
                const std::function<void(Page&)>& views, OutputFile& out);

}  // namespace stint
