#include <gtest/gtest.h>

#include <cstdio>
#include <fstream>
#include <sstream>

#include "report/profile/data.h"
#include "report/profile/text.h"
#include "report/profile/tree_guides.h"
#include "report/table/table.h"
#include "support/text.h"
#include "unit/random_profile.h"
#include "unit/report/example.h"

namespace stint {
namespace {

template <typename Write>
std::string written_by(Write write) {
  const std::string path = fmt::format("{}stint-report-{}", testing::TempDir(), getpid());
  OutputFile out(path);
  write(out);
  out.commit();
  std::stringstream bytes;
  bytes << std::ifstream(path).rdbuf();
  std::remove(path.c_str());
  return bytes.str();
}

std::string text_report(const Profile& profile, const ReportOptions& options,
                        Terminal terminal = {}) {
  return written_by([&](OutputFile& out) { write_text_report(profile, options, terminal, out); });
}

std::string csv_report(const Profile& profile, std::vector<std::string> columns,
                       ReportOptions options = {}) {
  options.columns = std::move(columns);
  options.for_people = false;
  const std::string csv =
      written_by([&](OutputFile& out) { write_csv_report(profile, options, out); });
  return csv.substr(csv.find('\n'));
}

TEST(Report, WhatNoSampleMetIsBoundedByItsMeasuredCaller) {
  Profile profile = example_profile();
  Thread& thread = profile.threads.front();
  constexpr FunctionId kDemoted = 2;
  thread.nodes = {{kNoParent, 0, 1, 0, 900'000}, {0, kDemoted, 4096, 0, 1'000}};
  const std::string text = text_report(profile, {.view = View::tree});
  EXPECT_NE(text.find("<901 µs"), std::string::npos) << text;
}

TEST(Report, AnswersAtAGlance) {
  EXPECT_EQ("\n" + text_report(example_profile(), {}), R"(
./app in.json
box · 1 thread · 7 functions · 51,000,022 calls

Elapsed   1.03 s
Profiled  1.00 s: 760 ms running, 240 ms waiting (I/O 200 ms, lock 40.0 ms)
Overhead  20.0 ms (2.0%), subtracted; the tsc clock resolves 0.40 ns and takes 10 ns to read

    Self       Share           Waiting     Total       Calls  Per call  Function
 ~400 ms ±13%  40.0% ████████            ~500 ms  50,000,000    ~10 ns  next_token(char const*&)
  288 ms       28.8% █░░░░░     240 ms    288 ms           2    144 ms  save
 ~200 ms ±23%  20.0% ████                 700 ms          12   58.3 ms  json::Parser<…>::parse<…>(…)
 ~100 ms ±36%  10.0% ██                  ~100 ms           -         -  memcpy
 10.0 ms        1.0% ▎                    1.00 s           1    1.00 s  main
?2.00 ms        0.2%                    ?2.00 ms   1,000,000     ?2 ns  tiny
<12.0 ms        0.0%                    <12.0 ms           7         -  rare

Count  Mark
   60  frame

Values  Last  Min  Mean  Max  Counter
     4     2    0   3.5    9  queue

Still open  main

░ waiting, off the processor
~ estimated from samples; ± is its 95% margin
< met by no sample, so very likely less than this
? smaller than the overhead of timing it, so unreliable
Warning: Timing cost more than tiny itself did, so its time and its rank are unreliable.
)");
}

TEST(Report, LabelsEachKindOfFigure) {
  EXPECT_EQ(csv_report(example_profile(), {"line", "calls", "self", "waiting", "timing"}), R"(
8,50000000,400000000,0,mixed
70,2,288000000,240000000,measured
20,12,200000000,0,mixed
,,100000000,0,sampled
90,1,10000000,0,measured
5,1000000,2000000,0,measured
9,7,0,0,sampled
)");
}

TEST(Report, NeverShowsTheTimedCallsAsTheWhole) {
  Profile profile = example_profile();
  const ReportOptions demoted = {.patterns = {"next_token"}};
  ReportOptions edges = demoted;
  edges.view = View::edges;
  EXPECT_EQ(csv_report(profile, {"calls", "timed_calls", "total_per_call"}, edges),
            "\n,4096,\n,0,\n");
  ReportOptions levels = demoted;
  levels.recursion = Recursion::by_level;
  EXPECT_EQ(csv_report(profile, {"calls", "timed_calls"}, levels), "\n,4096\n");

  profile.threads[0].sample_period = 0;
  EXPECT_EQ(
      csv_report(profile, {"calls", "self", "total", "self_percent", "timed_self", "timed_total"},
                 demoted),
      "\n50000000,,,,400000000,500000000\n");
  const std::string text = text_report(profile, demoted);
  EXPECT_NE(text.find("≥400 ms"), std::string::npos) << text;
  EXPECT_NE(text.find("neither timed nor sampled"), std::string::npos) << text;
}

TEST(Report, ShowsTheMeanOfRepeatsButEachThreadWhole) {
  Profile profile = example_profile();
  profile.runs = 2;
  profile.threads.push_back(profile.threads[0]);
  profile.threads[1].nodes[4].calls = 3;
  profile.threads[1].nodes[4].self = 212'000'000;
  const std::vector<std::string> columns = {"calls", "self", "total_per_call", "timed_max"};
  EXPECT_EQ(csv_report(profile, columns, {.patterns = {"save"}}),
            "\n2.5,250000000,100000000,200000000\n");
  EXPECT_EQ(
      csv_report(profile, {"self"}, {.grouping = Grouping::thread, .patterns = {"save"}}),
      "\nbox,0,,41,./app in.json,41,app,288000000\nbox,0,,41,./app in.json,41,app,212000000\n");
}

TEST(Report, ScalesToTicksAndToAChosenWhole) {
  const auto save = [](const ReportOptions& options) {
    return csv_report(example_profile(), {"self", "self_percent"}, options);
  };
  EXPECT_EQ(save({.patterns = {"save"}, .in_ticks = true}), "\n720000000,28.8\n");
  EXPECT_EQ(save({.patterns = {"memcpy"}, .share_of = "next_token"}), "\n100000000,20\n");
  EXPECT_EQ(save({.patterns = {"main"}, .share_of = "elapsed"}), "\n10000000,0.970874\n");
}

TEST(Report, DividesRunningTimeAmongLines) {
  EXPECT_EQ(
      csv_report(example_profile(), {"inlined", "file", "line", "self"}, {.view = View::lines}),
      "\nis_space(char),/a/text.h,3,300000000\n,/a/json.h,10,100000000\n");
}

TEST(Report, NumbersFunctionsThatLookAlike) {
  Profile profile = example_profile();
  profile.functions[0].name = "tiny";
  const std::string text = text_report(profile, {.patterns = {"tiny"}});
  EXPECT_NE(text.find(" 1.00 s  tiny\n"), std::string::npos) << text;
  EXPECT_NE(text.find("  tiny #2\n"), std::string::npos) << text;
}

TEST(Report, EveryViewFitsAndHoldsOnlyText) {
  for (int seed = 0; seed < 10; ++seed) {
    Profile profile = RandomProfile(seed).make();
    profile.functions[0].name = "\x1b[2J" + std::string(300, 'x') + "\n日本\xff";
    for (const View view : {View::flat, View::tree, View::callers, View::edges, View::lines}) {
      std::istringstream lines(text_report(profile, {.view = view}));
      for (std::string line; std::getline(lines, line);) {
        ASSERT_LE(display_width(line), Terminal{}.width) << line;
        ASSERT_EQ(printable(line), line);
      }
    }
  }
}

TEST(TreeGuides, IndentADeepTreeOnlyWhereItBranches) {
  const auto drawn = [](const std::vector<std::uint32_t>& depths) {
    TreeGuides guides(depths);
    std::string text;
    for (std::size_t row = 0; row < depths.size(); ++row)
      text += fmt::format("{}x;", guides.of(row));
    return text;
  };
  EXPECT_EQ(drawn({0, 1, 2, 3, 1, 0}), "x;├ x;│ └ x;│   └ x;└ x;x;");
  EXPECT_EQ(drawn({0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 7}),
            "x;↳ x;↳ x;↳ x;↳ x;↳ x;↳ x;  ├ x;  │ ↳ x;  │ ↳ x;  └ x;");
  std::vector<std::uint32_t> comb = {0};
  for (std::uint32_t depth = 1; depth <= 40; ++depth) comb.insert(comb.end(), {depth, depth});
  EXPECT_TRUE(drawn(comb).ends_with(";" + std::string(28, ' ') + "[40] x;"));
}

TEST(Table, IsAlsoMarkdown) {
  const Table table = {
      {{"name", "Name", Format::name, [](std::size_t) { return Cell{std::string("a|b<c>")}; }},
       {"time", "Time", Format::duration, [](std::size_t) { return Cell{1500.0}; }}},
      1};
  EXPECT_EQ(written_by([&](OutputFile& out) { write_markdown(table, out); }),
            "| Name | Time |\n| :-- | --: |\n| a\\|b\\<c\\> | 1.50 µs |\n");
}

}  // namespace
}  // namespace stint
