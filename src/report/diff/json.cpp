#include "report/diff/diff.h"
#include "report/warnings.h"
#include "support/json_writer.h"

namespace stint {
namespace {

void write_change(std::string_view key, const Change& change, JsonWriter& json) {
  json.key(key);
  if (!change.known) {
    json.value(nullptr);
    return;
  }
  json.begin_object()
      .field("old", change.before)
      .field("new", change.after)
      .field("change", change.delta)
      .field("percent", change.percent())
      .field("noise", change.margin)
      .field("significant", change.significant())
      .end_object();
}

void write_function_changes(const Diff& diff, JsonWriter& json) {
  json.key("functions").begin_array();
  for (const FunctionChange& change : diff.functions) {
    json.begin_object()
        .field("name", change.function.name)
        .field("file", change.function.file)
        .field("line", change.function.line)
        .field("status", name_of(change.presence))
        .field("changed", change.changed());
    write_change("total", change.total, json);
    write_change("self", change.self, json);
    write_change("calls", change.calls, json);
    json.end_object();
  }
  json.end_array();
}

void write_stack_changes(const Diff& diff, JsonWriter& json) {
  json.key("stacks").begin_array();
  for (const StackChange& change : diff.stacks) {
    if (!change.changes.any_significant()) break;
    json.begin_object().key("stack").begin_array();
    for (const std::string_view frame : change.stack) json.value(frame);
    json.end_array();
    for (const Measure measure : kStackMeasures) {
      write_change(name_of(measure), change.changes[measure], json);
    }
    json.end_object();
  }
  json.end_array();
}

void write_regressions(const DiffReport& report, JsonWriter& json) {
  json.field("fail_above", report.fail_above).key("regressions").begin_array();
  for (const Regression& of : report.regressions) {
    json.begin_object()
        .field("function", of.function.empty() ? std::nullopt : std::optional(of.function))
        .field("measure", name_of(of.measure));
    write_change("change", of.change, json);
    json.end_object();
  }
  json.end_array();
}

}  // namespace

void write_diff_json(const DiffReport& report, OutputFile& out) {
  const Diff& diff = report.diff;
  JsonWriter json(out);
  json.begin_object()
      .field("unit", name_of(diff.unit))
      .field("verdict", diff_verdict(diff))
      .field("changed", diff.changed())
      .field("old_runs", diff.runs_before)
      .field("new_runs", diff.runs_after)
      .field("drift", diff.drift)
      .key("whole")
      .begin_object();
  for (std::size_t index = 0; index < kMeasureNames.size(); ++index) {
    write_change(kMeasureNames.at(index), diff.whole[static_cast<Measure>(index)], json);
  }
  json.end_object();
  write_function_changes(diff, json);
  write_stack_changes(diff, json);
  write_regressions(report, json);
  write_json_warnings(diff.warnings, json);
  json.end_object();
}

}  // namespace stint
