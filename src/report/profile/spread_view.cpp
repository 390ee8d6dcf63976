#include "report/profile/spread_view.h"

#include <algorithm>

#include "analysis/merge/spread.h"
#include "report/table/table_of.h"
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
    std::vector<const Member*> rows;
    for (const Member& member : spread_.members) rows.push_back(&member);
    if (rows.size() > limit) {
      std::ranges::stable_sort(rows, std::greater(), &Member::compute);
      rows.resize(limit);
    }
    using Of = const Member*;
    const auto index_of = [this](Of of) {
      return static_cast<std::uint32_t>(of - spread_.members.data());
    };
    TableOf table(std::move(rows));
    const auto add_time = [&](const char* key, const char* heading, Cost Member::*time) {
      const auto cell = [this, time](Of of) { return merged_.scale.cost(of->*time); };
      table.add(key, heading, merged_.scale.format(), cell);
      table.shown(std::ranges::any_of(spread_.members, std::identity(), time));
    };
    table.add("label", "Who", Format::label,
              [this, index_of](Of of) { return Cell{label(index_of(of))}; });
    table.add("rank", "", Format::identifier,
              [](Of of) { return of->rank ? Cell{std::uint64_t{*of->rank}} : Cell{}; });
    table.shown(false);
    add_time("compute", "Compute", &Member::compute);
    table.add("", "", Format::bar, [](Of of) { return Cell{of->compute}; }).expendable(2);
    add_time("mpi", "MPI", &Member::mpi);
    add_time("openmp", "OpenMP waiting", &Member::openmp);
    add_time("waiting", "Other waiting", &Member::waiting);
    table.add("host", "Host", Format::text, [](Of of) { return unless_empty(of->host); });
    table.add("id", "Id", Format::identifier, [](Of of) { return Cell{of->id}; }).expendable(1);
    table.add("name", "Name", Format::text, [](Of of) { return unless_empty(of->name); });
    table.expendable(3);
    const auto straggler = straggler_of(spread_);
    return table.strong_if([=](Of of) { return index_of(of) == straggler; }).table();
  }

  Table functions(std::size_t limit) const {
    using Of = const FunctionSpread&;
    std::vector<FunctionSpread> rows;
    std::ranges::copy_if(spread_.functions, std::back_inserter(rows),
                         [&](Of of) { return merged_.lists(of.function); });
    const bool by_total = merged_.options.order == Order::total;
    const auto leading = by_total ? &FunctionSpread::total : &FunctionSpread::self;
    const auto name = [this](Of of) {
      return std::string_view(merged_.function(of.function).name);
    };
    std::ranges::stable_sort(rows, {},
                             [&](Of of) { return std::pair(-(of.*leading).maximum, name(of)); });
    rows.resize(std::min(rows.size(), limit));
    TableOf table(std::move(rows));
    add_extremes(table, "self", "Self", &FunctionSpread::self, !by_total);
    add_extremes(table, "total", "Total", &FunctionSpread::total, by_total);
    return table
        .add("members", "Ran in", Format::number,
             [](Of of) { return Cell{std::uint64_t{of.members}}; })
        .expendable(1)
        .add("name", "Function", Format::name, [name](Of of) { return Cell{name(of)}; })
        .table();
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
  void add_extremes(TableOf<std::vector<FunctionSpread>>& table, const std::string& key,
                    const std::string& heading, Extremes FunctionSpread::*figure,
                    bool shown) const {
    const Scale& scale = merged_.scale;
    const auto add = [&](const char* suffix, const std::string& title, Format format, auto cell) {
      table.add(key + suffix, title, format,
                [=](const auto& of) { return cell(of.*figure, of.members); });
      table.shown(shown);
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
    terminal.write_omitted(
        out, more, fmt::format("--spread {} --limit 0", asked ? merged.options.spread : "ranks"));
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
