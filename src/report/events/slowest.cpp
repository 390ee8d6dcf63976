#include "report/events/slowest.h"

#include <algorithm>
#include <array>

#include "report/call_chain.h"
#include "report/table/scale.h"
#include "report/table/table_of.h"
#include "report/wait_names.h"
#include "report/warnings.h"
#include "support/cpp_names.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kTitleWidth = 96;
constexpr std::array<std::string_view, 3> kEndings = {"returned", "unfinished", "cut"};

std::vector<std::string_view> names_of(const Profile& profile, std::span<const FunctionId> frames) {
  std::vector<std::string_view> names;
  for (const FunctionId frame : frames) names.emplace_back(profile.functions[frame].name);
  return names;
}

Cell detail_cell(const SingleCall& call) {
  const Detail detail = call.call.detail();
  if (const auto* number = std::get_if<std::int64_t>(&detail)) return {*number};
  if (const auto* text = std::get_if<std::string_view>(&detail)) return {*text};
  return {};
}

std::string_view stall_cause(const SingleCall& call) {
  return call.stall_is_wait ? wait_name(call.stall_kind).key : "running";
}

Table slowest_table(const Profile& profile, std::span<const SingleCall> calls) {
  TableOf table(calls);
  const auto add = [&](const char* key, auto cell) { table.add(key, key, Format::text, cell); };
  using Call = const SingleCall&;
  add("name",
      [&](Call of) { return Cell{std::string_view(profile.functions[of.call.function()].name)}; });
  add("detail", detail_cell);
  add("start", [](Call of) { return Cell{of.start}; });
  add("duration", [](Call of) { return Cell{of.duration}; });
  add("waiting", [&](Call of) { return profile.has_waiting ? Cell{of.waiting} : Cell{}; });
  add("ending", [](Call of) { return Cell{kEndings.at(static_cast<std::size_t>(of.ending))}; });
  add("process",
      [&](Call of) { return Cell{profile.processes[profile.threads[of.thread].process].id}; });
  add("thread", [&](Call of) { return Cell{profile.threads[of.thread].id}; });
  add("stall", [](Call of) { return of.stall > 0 ? Cell{of.stall} : Cell{}; });
  add("stall_cause", [](Call of) { return of.stall > 0 ? Cell{stall_cause(of)} : Cell{}; });
  return table.table();
}

constexpr std::array kStacksOfACall = {std::pair("callers", &SingleCall::callers),
                                       std::pair("stalled_in", &SingleCall::stalled_in)};

}  // namespace

void write_slowest_text(const Profile& profile, std::span<const SingleCall> calls,
                        const Terminal& terminal, OutputFile& out) {
  const Scale scale(profile, 1);
  const std::string indent(12, ' ');
  if (calls.empty()) out.write("No calls.\n");
  for (const SingleCall& call : calls) {
    std::string title = shorten_name(profile.functions[call.call.function()].name, kTitleWidth);
    if (const Cell detail = detail_cell(call); detail.known()) {
      title += fmt::format(" [{}]", cell_text(detail, Format::identifier));
    }
    if (call.ending != Ending::returned) {
      title += fmt::format(" ({})", kEndings.at(static_cast<std::size_t>(call.ending)));
    }
    terminal.write_paragraph(out, fmt::format("{:>10}  ", scale.text(call.duration)), title);

    // Precise enough to give to --from.
    const Thread& thread = profile.threads[call.thread];
    std::string place = profile.unit == Unit::ns
                            ? fmt::format("at {:.3f}ms", static_cast<double>(call.start) / 1e6)
                            : fmt::format("at {}ticks", call.start);
    place += fmt::format(" on thread {}", thread.id);
    if (!thread.name.empty()) place += fmt::format(" ({})", printable(thread.name));
    if (!call.callers.empty()) place += ", under " + call_chain(profile, call.callers);
    terminal.write_paragraph(out, indent, place, Ink::faint, Ink::faint);
    if (call.stall * 4 < call.duration || call.stall == 0) continue;
    std::string stall = fmt::format(
        "{} at a stretch, {}", scale.text(call.stall),
        call.stall_is_wait ? fmt::format("waiting ({})", wait_name(call.stall_kind).label)
                           : "running (sampled)");
    if (!call.stalled_in.empty()) stall += " in " + call_chain(profile, call.stalled_in);
    terminal.write_paragraph(out, indent, stall);
  }
  if (!profile.warnings.empty()) out.write("\n");
  write_warnings(profile.warnings, terminal, out);
}

void write_slowest_json(const Profile& profile, std::span<const SingleCall> calls,
                        OutputFile& out) {
  const Table table = slowest_table(profile, calls);
  JsonWriter json(out);
  json.begin_object().field("unit", name_of(profile.unit));
  json.key("slowest").begin_array();
  for (std::size_t row = 0; row < calls.size(); ++row) {
    write_json_fields(table, row, json.begin_object());
    for (const auto& [key, frames] : kStacksOfACall) {
      json.key(key).begin_array();
      for (const std::string_view name : names_of(profile, calls[row].*frames)) json.value(name);
      json.end_array();
    }
    json.end_object();
  }
  json.end_array();
  write_json_warnings(profile.warnings, json);
  json.end_object();
}

void write_slowest_csv(const Profile& profile, std::span<const SingleCall> calls, OutputFile& out) {
  Table table = slowest_table(profile, calls);
  for (const auto& stack : kStacksOfACall) {
    const auto cell = [&](std::size_t row) {
      return Cell{fmt::to_string(fmt::join(names_of(profile, calls[row].*stack.second), ";"))};
    };
    table.columns.push_back({stack.first, stack.first, Format::text, cell});
  }
  write_csv(table, out);
}

}  // namespace stint
