#include "report/heap/data.h"

#include "model/heap_findings.h"
#include "report/table/table_of.h"
#include "report/warnings.h"

namespace stint {
namespace {

// The names, and then the same stack as indexes into "frames".
void write_json_stack(const Heap& heap, StackId innermost, const std::string& key,
                      JsonWriter& json) {
  const std::vector<const HeapFrame*> frames = frames_of(heap, innermost);
  json.key(key).begin_array();
  for (const HeapFrame* frame : frames) json.value(frame->function);
  json.end_array().key(key + "_frames").begin_array();
  for (const HeapFrame* frame : frames) json.value(frame - heap.frames.data());
  json.end_array();
}

void write_json_frames(const Heap& heap, JsonWriter& json) {
  constexpr std::array<std::string_view, 4> kKinds = {"function", "inlined", "scope", "cut"};
  const auto text = [](std::string_view value) {
    return value.empty() ? std::nullopt : std::optional(value);
  };
  json.key("frames").begin_array();
  for (const HeapFrame& frame : heap.frames) {
    json.begin_object()
        .field("function", frame.function)
        .field("kind", kKinds.at(static_cast<std::size_t>(frame.kind)))
        .field("module", text(frame.module))
        .field("file", text(frame.file))
        .field("line", frame.line == 0 ? std::nullopt : std::optional(frame.line))
        .end_object();
  }
  json.end_array();
}

void write_json_totals(const HeapView& view, JsonWriter& json) {
  const HeapAmounts& total = view.heap.total;
  const auto mean = [&](const char* key, std::uint64_t sum) {
    write_json(view.scale.count(sum), json.key(key));
  };
  mean("allocations", total.allocations);
  mean("allocated_bytes", total.allocated_bytes);
  json.field("peak_bytes", total.peak_bytes);
  mean("unfreed_bytes", total.unfreed_bytes);
  mean("unfreed_blocks", total.unfreed_blocks);
  mean("leaked_bytes", view.sum_of(Leftover::leak).unfreed_bytes);
  mean("runtime_bytes", view.sum_of(Leftover::runtime).unfreed_bytes);
  mean("suppressed_bytes", view.sum_of(Leftover::suppressed).unfreed_bytes);
  mean("temporaries", total.temporaries);
  mean("total_calls", view.calls());
  write_json(view.allocator_time(), json.key("time"));
  json.field("runs", view.profile.runs);
}

Table findings_table(const Heap& heap) {
  using Of = const HeapFinding&;
  return TableOf(std::span(heap.findings))
      .add("kind", "", Format::label, [](Of of) { return Cell{name_of(of.kind)}; })
      .add("count", "", Format::number, [](Of of) { return Cell{of.count}; })
      .add("record", "", Format::identifier, [](Of of) { return Cell{of.record}; })
      .add("thread", "", Format::identifier, [](Of of) { return Cell{of.threads.front()}; })
      .add("address", "", Format::label,
           [](Of of) { return Cell{fmt::format("{:#x}", of.address)}; })
      .add("message", "", Format::prose, [](Of of) { return Cell{describe(of)}; })
      .table();
}

template <typename StackOf>
void add_stack_columns(Table& table, const Heap& heap, StackOf stack_of) {
  const auto names = [=, &heap](std::size_t row) {
    std::vector<std::string_view> functions;
    for (const HeapFrame* frame : frames_of(heap, stack_of(row)))
      functions.push_back(frame->function);
    return Cell{fmt::to_string(fmt::join(functions, " < "))};
  };
  const auto source = [=, &heap](std::size_t row) {
    const StackId stack = stack_of(row);
    if (stack == kNoStack) return Cell{};
    const HeapFrame& frame = heap.frames[heap.stacks[stack].frame];
    return frame.file.empty() ? Cell{} : Cell{fmt::format("{}:{}", frame.file, frame.line)};
  };
  table.columns.push_back({"source", "", Format::text, source});
  table.columns.push_back({"stack", "", Format::text, names});
}

}  // namespace

void write_heap_json(const HeapView& view, OutputFile& out) {
  const Heap& heap = view.heap;
  JsonWriter json(out);
  write_json_totals(view, json.begin_object());

  Table calls = heap_calls_table(view);
  const Column function = calls.columns.front();
  calls.columns.erase(calls.columns.begin());
  json.key("calls").begin_object();
  for (std::size_t row = 0; row < calls.rows; ++row) {
    write_json_fields(calls, row,
                      json.key(cell_text(function.cell(row), Format::label)).begin_object());
    json.end_object();
  }

  std::vector<std::size_t> order;
  const Table sites = heap_sites_table(view, order);
  json.end_object().key("sites").begin_array();
  for (std::size_t row = 0; row < sites.rows; ++row) {
    write_json_stack(heap, heap.sites[order[row]].stack, "stack", json.begin_object());
    write_json_fields(sites, row, json);
    json.end_object();
  }

  const Table findings = findings_table(heap);
  json.end_array().key("findings").begin_array();
  for (std::size_t row = 0; row < findings.rows; ++row) {
    write_json_fields(findings, row, json.begin_object());
    write_json_stack(heap, heap.findings[row].stack, "stack", json);
    write_json_stack(heap, heap.findings[row].allocated_at, "allocated_at", json);
    write_json_stack(heap, heap.findings[row].freed_at, "freed_at", json);
    json.end_object();
  }
  write_json_frames(heap, json.end_array());
  write_json(heap_processes_table(view), json.key("processes"));
  write_json(heap_sizes_table(view), json.key("sizes"));
  write_json(heap_latency_table(view), json.key("latency"));
  write_json(heap_history_table(view), json.key("history"));
  write_json_warnings(view.profile.warnings, json);
  json.end_object();
}

void write_heap_csv(const HeapView& view, HeapPart part, OutputFile& out) {
  const Heap& heap = view.heap;
  std::vector<std::size_t> order;
  Table table;
  switch (part) {
    case HeapPart::sites:
      table = heap_sites_table(view, order);
      add_stack_columns(table, heap, [&](std::size_t row) { return heap.sites[order[row]].stack; });
      break;
    case HeapPart::findings:
      table = findings_table(heap);
      add_stack_columns(table, heap, [&](std::size_t row) { return heap.findings[row].stack; });
      break;
    case HeapPart::calls:
      table = heap_calls_table(view);
      break;
    case HeapPart::sizes:
      table = heap_sizes_table(view);
      break;
    case HeapPart::latency:
      table = heap_latency_table(view);
      break;
    case HeapPart::history:
      table = heap_history_table(view);
      break;
  }
  write_csv(table, out);
}

}  // namespace stint
