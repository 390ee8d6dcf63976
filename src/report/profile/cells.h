// A row's figures, each with the quality that it deserves.
#pragma once

#include "report/profile/rows.h"

namespace stint {

Cell name_cell(const Section& section, FunctionId id);
Cell self_cell(const Section& section, const Figures& figures);
Cell total_cell(const Section& section, const Figures& figures);
Cell uncertainty_cell(const Section& section, const Figures& figures, double margin);
Cell per_call_cell(const Section& section, const Row& row, Cost cost, Quality quality);

}  // namespace stint
