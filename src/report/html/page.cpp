#include "report/html/page.h"

#include <absl/strings/str_replace.h>

#include <algorithm>
#include <cmath>
#include <utility>

#include "analysis/system_code.h"
#include "report/warnings.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {

// The bundled page, before and after its data. web/bundle.js generates them.
extern const std::string_view kPageHead;
extern const std::string_view kPageTail;

namespace {

constexpr std::size_t kLabelWidth = 80;
constexpr std::size_t kFullNameWidth = 2000;
constexpr std::size_t kProseWidth = 500;

}  // namespace

std::size_t Page::limit(std::size_t usual) const {
  return static_cast<std::size_t>(std::ceil(static_cast<double>(usual) * room_));
}

std::uint32_t Page::add_name(const Function& function) {
  const bool is_scope = function.kind == FunctionKind::scope;
  const std::string& text = function.name;
  // Long names are the first thing to give way.
  const auto full_width = std::max(limit(limit(kFullNameWidth)), kLabelWidth);
  Name name{is_scope ? shorten(text, kLabelWidth) : shorten_name(text, kLabelWidth),
            is_scope ? "" : shorten(bare_name(text), kLabelWidth), shorten(text, full_width),
            is_system_code(function) ? "library" : "function"};
  if (is_scope) name.kind = "scope";
  if (name.bare == name.label) name.bare.clear();
  if (name.full == name.label) name.full.clear();
  names_.push_back(std::move(name));
  return static_cast<std::uint32_t>(names_.size() - 1);
}

std::uint32_t Page::name(const Function& function) {
  const auto [known, added] = by_function_.try_emplace(&function);
  if (!added) return known->second;
  known->second = add_name(function);
  Name& name = names_.back();
  if (const std::uint32_t alike = ++look_alikes_[name.label]; alike > 1) {
    if (name.full.empty()) name.full = name.label;
    name.label += fmt::format(" #{}", alike);
  }
  return known->second;
}

std::uint32_t Page::shared_name(const Function& function) {
  const auto [known, added] = by_text_.try_emplace(function.name);
  if (added) known->second = add_name(function);
  return known->second;
}

void Page::view(std::string_view id, std::string_view title, const std::function<void()>& blocks) {
  json_.begin_object().field("id", id).field("title", title).key("blocks").begin_array();
  blocks();
  json_.end_array();
  array_field("notes", std::exchange(notes_, {}), [](std::string_view note) { return note; });
  json_.end_object();
}

void Page::block(std::string_view kind, std::string_view title, const std::function<void()>& fields,
                 BlockWidth width) {
  json_.begin_object().field("kind", kind).field("title", title);
  json_.field("half", width == BlockWidth::half);
  fields();
  json_.end_object();
}

void Page::headlines(std::span<const Headline> headlines) {
  if (headlines.empty()) return;
  block("headlines", "Findings", [&] {
    json_.key("items").begin_array();
    for (const Headline& item : headlines) {
      json_.begin_object().field("figure", item.figure).field("name", item.name);
      json_.field("text", item.text).field("detail", shorten(item.detail, kProseWidth));
      json_.field("view", item.view).field("alarming", item.alarming).end_object();
    }
    json_.end_array();
  });
}

void Page::warnings(std::span<const Warning> warnings) {
  constexpr std::size_t kMostWarnings = 100;
  if (warnings.empty()) return;
  if (warnings.size() > kMostWarnings) {
    note(fmt::format("The first {} of {} are shown.", kMostWarnings,
                     counted(warnings.size(), "warning")));
    warnings = warnings.first(kMostWarnings);
  }
  block("warnings", "", [&] { array_field("items", warnings, warning_text); });
}

void Page::facts(std::span<const Fact> facts) {
  if (facts.empty()) return;
  block("facts", "", [&] {
    json_.key("items").begin_array();
    for (const Fact& fact : facts) {
      json_.begin_object().field("label", fact.label).field("value", fact.value);
      json_.field("caption", shorten(fact.caption, kProseWidth)).end_object();
    }
    json_.end_array();
  });
}

void Page::table(std::string_view title, Table table, std::size_t most_rows, BlockWidth width) {
  if (table.rows == 0) return;
  if (const std::size_t shown = limit(most_rows); table.rows > shown) {
    note(fmt::format("“{}” has the first {} of {}.", title, readable_count(shown),
                     counted(table.rows, "row")));
    table.rows = shown;
  }
  const auto fields = [&] { table_field(table); };
  block("table", title, fields, width);
}

void Page::write_column(const Column& column, std::size_t rows) {
  std::vector<Cell> cells;
  cells.reserve(rows);
  for (std::size_t row = 0; row < rows; ++row) cells.push_back(column.cell(row));
  const auto text_of = [&](const Cell& cell) {
    if (cell.known() && cell.quality != Quality::exact) qualities_.insert(cell.quality);
    return cell_text(cell, column.format, limit(kProseWidth) + kLabelWidth);
  };
  const auto is_blank = [&](const Cell& cell) { return text_of(cell).empty(); };
  if (column.format != Format::name && std::ranges::all_of(cells, is_blank)) return;

  json_.begin_object().field("heading", column.heading).field("expendable", column.expendable);
  if (column.format == Format::name && cells.front().identity != nullptr) {
    json_.field("kind", "name");
    array_field("values", cells, [&](const Cell& cell) {
      return name(*static_cast<const Function*>(cell.identity));
    });
  } else if (column.format == Format::bar) {
    json_.field("kind", "bar");
    array_field("values", cells, &Cell::number);
    array_field("shaded", cells, [](const Cell& cell) { return std::llround(cell.shaded); });
  } else if (column.format <= Format::name) {
    json_.field("kind", column.format == Format::label ? "label" : "text");
    array_field("texts", cells, text_of);
  } else {
    json_.field("kind", column.format == Format::margin ? "margin" : "figure");
    array_field("texts", cells, text_of);
    array_field("values", cells,
                [](const Cell& cell) { return cell.known() ? cell.number() : -1; });
  }
  json_.end_object();
}

void Page::table_field(const Table& table) {
  json_.key("table").begin_object().field("rows", table.rows).key("columns").begin_array();
  for (const Column& column : table.columns) {
    if (column.shown && table.rows > 0) write_column(column, table.rows);
  }
  json_.end_array().end_object();
}

void Page::histogram_field(const LogHistogram& histogram, std::string_view unit) {
  json_.key("histogram").begin_object().field("unit", unit);
  json_.field("low", histogram.low).field("high", histogram.high);
  array_field("counts", histogram.counts, std::identity());
  json_.end_object();
}

void Page::closing_fields() {
  json_.key("names").begin_object();
  array_field("labels", names_, &Name::label);
  array_field("bare", names_, &Name::bare);
  array_field("full", names_, &Name::full);
  array_field("kinds", names_, &Name::kind);
  json_.end_object().key("signs").begin_array();
  for (const Quality quality : qualities_) {
    json_.begin_object().field("symbol", sign_of(quality).symbol);
    json_.field("meaning", sign_of(quality).meaning).end_object();
  }
  json_.end_array();
}

void write_page(std::string_view title, std::string_view subtitle,
                const std::function<void(Page&)>& views, OutputFile& out) {
  constexpr std::size_t kMostDataBytes = 9'000'000;
  constexpr int kMostAttempts = 20;
  constexpr double kShrinkage = 0.6;
  std::string data;
  for (int attempt = 0; attempt < kMostAttempts; ++attempt) {
    data.clear();
    // With no "<" in it, nothing in the data can end its script element.
    JsonWriter json([&](std::string_view text) {
      data += absl::StrReplaceAll({text.data(), text.size()}, {{"<", "\\u003c"}});
    });
    Page page(json, std::pow(kShrinkage, attempt));
    json.begin_object().field("title", shorten(title, kProseWidth));
    json.field("subtitle", shorten(subtitle, kProseWidth)).key("views").begin_array();
    views(page);
    json.end_array();
    page.closing_fields();
    json.end_object();
    if (data.size() <= kMostDataBytes) break;
  }
  out.write(kPageHead);
  out.write(data);
  out.write(kPageTail);
}

}  // namespace stint
