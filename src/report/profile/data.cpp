#include "report/profile/data.h"

#include <array>
#include <optional>

#include "report/profile/spread_view.h"
#include "report/profile/views.h"
#include "report/warnings.h"

namespace stint {
namespace {

void write_json_header(const Section& merged, JsonWriter& json) {
  const Profile& profile = merged.profile;
  const auto text = [&](const char* key, std::string_view value) {
    write_json(unless_empty(value), json.key(key));
  };
  const auto cost = [&](const char* key, Cost value, bool known) {
    write_json(known ? merged.scale.cost(value) : Cell{}, json.key(key));
  };
  constexpr std::array<std::string_view, 3> kClocks = {"", "wall", "cpu"};
  text("unit", merged.scale.unit_name());
  text("clock", kClocks.at(static_cast<std::size_t>(profile.clock)));
  text("command", profile.command);
  text("host", profile.host);
  json.field("date", profile.date == 0 ? std::nullopt : std::optional(profile.date));
  json.field("runs", profile.runs);
  cost("elapsed", profile.elapsed, profile.elapsed > 0);
  const auto span = timestamps_of(profile);
  json.field("first_timestamp", span ? std::optional(span->first) : std::nullopt);
  json.field("last_timestamp", span ? std::optional(span->second) : std::nullopt);
  cost("total", merged.sum.self, true);
  cost("waiting", merged.sum.all_waiting(), profile.has_waiting);
  cost("overhead", merged.sum.overhead, profile.calibration.has_value());
  json.field("corrected", profile.calibration && !merged.options.uncorrected);
  json.key("calibration");
  if (!profile.calibration) {
    json.value(nullptr);
    return;
  }
  const Calibration& calibration = *profile.calibration;
  json.begin_object()
      .field("clock_source", calibration.clock_source)
      .field("ticks_per_ns", calibration.ticks_per_ns)
      .field("resolution_ns", calibration.resolution_ns)
      .field("clock_read_ns", calibration.clock_read_ns)
      .field("call_ns", calibration.call_ns)
      .field("scope_ns", calibration.scope_ns)
      .end_object();
}

void write_json_tables(const Section& section, std::vector<Warning>& warnings, JsonWriter& json) {
  constexpr std::array<std::string_view, 5> kKeys = {"functions", "tree", "callers", "edges",
                                                     "lines"};
  const View view = section.options.view;
  if (view != View::flat) write_json(flat_listing(section).table, json.key("functions"));
  write_json(chosen_listing(section, warnings).table,
             json.key(kKeys.at(static_cast<std::size_t>(view))));
  write_json(marks_table(section), json.key("marks"));
  write_json(counters_table(section), json.key("counters"));
}

}  // namespace

void write_json_report(const Profile& profile, const ReportOptions& options, OutputFile& out) {
  const Section merged(profile, options);
  std::vector<Warning> warnings = report_warnings(merged);
  JsonWriter json(out);
  write_json_header(merged, json.begin_object());
  write_json_tables(merged, warnings, json);
  if (const auto spread = reported_spread(merged)) write_json(*spread, merged, json.key("spread"));

  const bool by_process = options.grouping == Grouping::process;
  const auto groups = thread_groups(profile, by_process ? Grouping::process : Grouping::thread);
  const Table identities = groups_table(merged, groups, true);
  json.key(by_process ? "processes" : "threads").begin_array();
  for (std::size_t group = 0; group < groups.size(); ++group) {
    write_json_fields(identities, group, json.begin_object());
    if (options.grouping != Grouping::merged) {
      write_json_tables(Section(merged, groups[group]), warnings, json);
    }
    json.end_object();
  }
  json.end_array();
  write_json_warnings(warnings, json);
  json.end_object();
}

std::vector<Warning> write_csv_report(const Profile& profile, const ReportOptions& options,
                                      OutputFile& out) {
  const Section merged(profile, options);
  std::vector<Warning> warnings = report_warnings(merged);
  const auto groups = thread_groups(profile, options.grouping);
  if (groups.empty()) write_csv(chosen_listing(merged, warnings).table, out);
  const Table identities = groups_table(merged, groups, false);
  for (std::size_t group = 0; group < groups.size(); ++group) {
    const Section section(merged, groups[group]);
    Table table = chosen_listing(section, warnings).table;
    std::vector<Column> columns = identities.columns;
    for (Column& column : columns) {
      column.cell = [cell = column.cell(group)](std::size_t) { return cell; };
    }
    table.columns.insert(table.columns.begin(), columns.begin(), columns.end());
    if (group == 0) write_csv_heading(table, out);
    write_csv_rows(table, out);
  }
  return warnings;
}

}  // namespace stint
