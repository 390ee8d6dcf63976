// A comparison of two profiles, for people, pull requests and programs.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "analysis/diff/diff.h"
#include "analysis/diff/gate.h"
#include "report/table/table.h"
#include "report/table/terminal.h"
#include "support/output_file.h"

namespace stint {

struct DiffReport {
  const Diff& diff;
  std::string old_name;
  std::string new_name;
  std::size_t limit = 0;                  // Of the rows that people see in each table.
  std::optional<double> fail_above = {};  // If there is a gate.
  std::vector<Regression> regressions = {};
};

// What people read in every format. The tables point into the diff.
struct DiffParts {
  std::string sides;
  Table whole;
  Table functions;  // These two have only the rows that changed.
  Table stacks;
  std::vector<std::string> notes;
};

DiffParts diff_parts(const DiffReport& report);

// The end of a sentence: "no significant change." or what changed.
std::string diff_outcome(const Diff& diff);

inline std::string diff_verdict(const Diff& diff) { return "Result: " + diff_outcome(diff); }

void write_diff_text(const DiffReport& report, const Terminal& terminal, OutputFile& out);
void write_diff_markdown(const DiffReport& report, OutputFile& out);
void write_diff_html(const DiffReport& report, OutputFile& out);
void write_diff_json(const DiffReport& report, OutputFile& out);

}  // namespace stint
