#include "report/profile/spread_view.h"

#include <algorithm>
#include <numeric>

#include "analysis/merge/spread.h"
#include "support/text.h"

namespace stint {
namespace {

constexpr std::size_t kUnaskedRows = 10;

class SpreadView {
 public:
  SpreadView(const Spread& spread, const Section& merged)
      : spread_(spread), merged_(merged), of_threads_(merged.options.spread == "threads") {}

  std::string_view noun() const {
    return of_threads_ ? "thread" : spread_.members.back().rank ? "rank" : "recording";
  }

  std::string label(std::uint32_t index) const {
    const Member& member = spread_.members[index];
    const std::string rank = member.rank ? fmt::format("rank {}", *member.rank) : "";
    if (of_threads_) return fmt::format("{}{}thread {}", rank, rank.empty() ? "" : " ", member.id);
    return rank.empty() ? fmt::format("#{}", index + 1) : rank;
  }

  // If they do not all fit in `limit` rows, those that compute most come first.
  Table members(std::size_t limit) const {
    const auto rows = std::make_shared<std::vector<std::uint32_t>>(spread_.members.size());
    std::iota(rows->begin(), rows->end(), 0);
    if (rows->size() > limit) {
      std::ranges::stable_sort(*rows, std::greater(),
                               [&](std::uint32_t row) { return spread_.members[row].compute; });
    }
    Table table{.columns = {}, .rows = std::min(rows->size(), limit)};
    const auto add = [&](const char* key, const char* heading, Format format, auto cell) -> auto& {
      return table.columns.emplace_back(
          column_of(rows, key, heading, format,
                    [this, cell](auto row) { return cell(spread_.members[row]); }));
    };
    const auto add_time = [&](const char* key, const char* heading, Cost Member::*time) {
      add(key, heading, merged_.scale.format(), [this, time](const Member& of) {
        return merged_.scale.cost(of.*time);
      }).shown = std::ranges::any_of(spread_.members, std::identity(), time);
    };
    table.columns.push_back(column_of(rows, "label", "Who", Format::label,
                                      [this](std::uint32_t row) { return Cell{label(row)}; }));
    add("rank", "", Format::identifier, [](const Member& of) {
      return of.rank ? Cell{std::uint64_t{*of.rank}} : Cell{};
    }).shown = false;
    add_time("compute", "Compute", &Member::compute);
    add("", "", Format::bar, [](const Member& of) { return Cell{of.compute}; }).expendable = 2;
    add_time("mpi", "MPI", &Member::mpi);
    add_time("openmp", "OpenMP waiting", &Member::openmp);
    add_time("waiting", "Other waiting", &Member::waiting);
    const auto text = [](const std::string& of) { return of.empty() ? Cell{} : Cell{of}; };
    add("host", "Host", Format::text, [=](const Member& of) { return text(of.host); });
    add("id", "Id", Format::identifier, [](const Member& of) { return Cell{of.id}; }).expendable =
        1;
    add("name", "Name", Format::text, [=](const Member& of) { return text(of.name); }).expendable =
        3;
    table.is_strong = [rows, straggler = straggler_of(spread_)](std::size_t row) {
      return (*rows)[row] == straggler;
    };
    return table;
  }

  Table functions(std::size_t limit) const {
    const auto rows = std::make_shared<std::vector<FunctionSpread>>();
    std::ranges::copy_if(spread_.functions, std::back_inserter(*rows),
                         [&](const FunctionSpread& of) { return merged_.lists(of.function); });
    const bool by_total = merged_.options.order == Order::total;
    const auto leading = by_total ? &FunctionSpread::total : &FunctionSpread::self;
    std::ranges::stable_sort(*rows, {}, [&](const FunctionSpread& of) {
      return std::pair(-(of.*leading).maximum,
                       std::string_view(merged_.function(of.function).name));
    });
    Table table{.columns = {}, .rows = std::min(rows->size(), limit)};
    add_extremes(table, rows, "self", "Self", &FunctionSpread::self, !by_total);
    add_extremes(table, rows, "total", "Total", &FunctionSpread::total, by_total);
    table.columns.push_back(
        column_of(rows, "members", "Ran in", Format::number,
                  [](const auto& of) { return Cell{std::uint64_t{of.members}}; }));
    table.columns.back().expendable = 1;
    table.columns.push_back(
        column_of(rows, "name", "Function", Format::name, [this](const auto& of) {
          return Cell{std::string_view(merged_.function(of.function).name)};
        }));
    return table;
  }

  std::string verdict() const {
    const auto straggler = straggler_of(spread_);
    if (!straggler) return fmt::format("none; no {} computes 5% more than the mean", noun());
    const Member& most = spread_.members[*straggler];
    Cost mean = 0;
    for (const Member& member : spread_.members) mean += member.compute;
    mean = std::max<Cost>(mean / static_cast<Cost>(spread_.members.size()), 1);
    return fmt::format("{}{}{} computes for {}, {:.2f} times the mean of {}", label(*straggler),
                       most.host.empty() ? "" : " on ", most.host, merged_.scale.text(most.compute),
                       static_cast<double>(most.compute) / static_cast<double>(mean),
                       counted(spread_.members.size(), noun()));
  }

 private:
  void add_extremes(Table& table, const std::shared_ptr<std::vector<FunctionSpread>>& rows,
                    const std::string& key, const std::string& heading,
                    Extremes FunctionSpread::*figure, bool shown) const {
    const Scale& scale = merged_.scale;
    const auto add = [&](const char* suffix, const std::string& title, Format format, auto cell) {
      table.columns.push_back(column_of(rows, key + suffix, title, format, [=](const auto& of) {
        return cell(of.*figure, of.members);
      }));
      table.columns.back().shown = shown;
    };
    add("_min", heading + " min", scale.format(),
        [&](auto of, auto) { return scale.cost(of.minimum); });
    add("_min_at", "at", Format::label, [this](auto of, auto) { return Cell{label(of.lowest)}; });
    add("_mean", "Mean", scale.format(), [&](auto of, double members) {
      return scale.rounded_cost(static_cast<double>(of.sum) / members);
    });
    add("_max", "Max", scale.format(), [&](auto of, auto) { return scale.cost(of.maximum); });
    add("_max_at", "at", Format::label, [this](auto of, auto) { return Cell{label(of.highest)}; });
  }

  const Spread& spread_;
  const Section& merged_;
  bool of_threads_;
};

}  // namespace

std::optional<Spread> reported_spread(const Section& merged) {
  const Profile& profile = merged.profile;
  const std::string& asked = merged.options.spread;
  const auto has_rank = [](const Process& process) { return process.rank.has_value(); };
  if (asked.empty() && !profile.spread && std::ranges::none_of(profile.processes, has_rank)) {
    return std::nullopt;
  }
  Spread spread = asked == "threads" ? spread_over_threads(profile) : spread_over_ranks(profile);
  if (spread.members.size() < (asked.empty() ? 2 : 1)) return std::nullopt;
  return spread;
}

void write_spread(const Spread& spread, const Section& merged, const Terminal& terminal,
                  OutputFile& out) {
  const SpreadView view(spread, merged);
  const bool asked = !merged.options.spread.empty();
  const std::size_t limit =
      asked ? merged.options.limit : std::min(merged.options.limit, kUnaskedRows);
  for (const Table& table : {view.functions(limit), view.members(limit)}) {
    out.write("\n");
    write_text(table, terminal, out);
  }
  if (spread.members.size() > limit) {
    const std::string more =
        counted(spread.members.size() - limit, fmt::format("more {}", view.noun()));
    terminal.write_paragraph(out, "… ",
                             fmt::format("and {} (--spread {} --limit 0)", more,
                                         asked ? merged.options.spread : "ranks"),
                             Ink::faint, Ink::faint);
  }
  out.write("\n");
  terminal.write_paragraph(out, "Straggler ", view.verdict());
}

void write_json(const Spread& spread, const Section& merged, JsonWriter& json) {
  const SpreadView view(spread, merged);
  json.begin_object().field("over", view.noun()).field("straggler", straggler_of(spread));
  write_json(view.members(kNoLimit), json.key("members"));
  write_json(view.functions(kNoLimit), json.key("functions"));
  json.end_object();
}

}  // namespace stint
