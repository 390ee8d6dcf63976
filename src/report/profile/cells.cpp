#include "report/profile/cells.h"

namespace stint {
namespace {

struct Doubts {
  bool estimated = false;
  bool unseen = false;  // By any sample.
  bool drowned = false;
  double uncertainty = 0;
};

Cell figure_cell(const Section& section, const Figures& figures, Cost figure, Doubts doubts) {
  const Scale& scale = section.scale;
  if (figures.partial) return scale.cost(figure, Quality::at_least);
  if (doubts.drowned && !section.options.uncorrected) return scale.cost(figure, Quality::drowned);
  // A number of samples is exact, whatever it may be taken to estimate.
  if (!doubts.estimated || scale.unit() == Unit::samples) return scale.cost(figure);
  const auto size = static_cast<double>(figure);
  if (doubts.unseen && size < doubts.uncertainty && section.options.for_people) {
    return scale.rounded_cost(size + doubts.uncertainty, Quality::below);
  }
  return scale.cost(figure, Quality::estimate);
}

}  // namespace

Cell name_cell(const Section& section, FunctionId id) {
  const Function& function = section.function(id);
  return {.value = std::string_view(function.name), .identity = &function};
}

Cell self_cell(const Section& section, const Figures& figures) {
  const bool estimated = figures.estimated > 0 || figures.sample_period > 0;
  // That a function which only calls others takes next to no time is beyond doubt.
  const bool drowned = figures.self_drowned() && figures.overhead > figures.total / 100;
  return figure_cell(section, figures, figures.self,
                     {estimated, figures.samples == 0, drowned, figures.self_uncertainty()});
}

Cell total_cell(const Section& section, const Figures& figures) {
  return figure_cell(section, figures, figures.total,
                     {figures.total_estimated, figures.total_samples == 0, figures.total_drowned(),
                      figures.total_uncertainty()});
}

Cell uncertainty_cell(const Section& section, const Figures& figures, double margin) {
  // Another tool's "samples" may be weights of any kind, from which no margin follows.
  if (figures.partial || section.scale.unit() == Unit::samples) return {};
  return section.scale.rounded_cost(margin);
}

Cell per_call_cell(const Section& section, const Row& row, Cost cost, Quality quality) {
  const bool known = section.function(row.function).counted && row.has_every_call() &&
                     row.calls() > 0 && quality != Quality::at_least && quality != Quality::below;
  if (!known) return {};
  const double mean = static_cast<double>(cost) / static_cast<double>(row.calls());
  return section.scale.single().rounded_cost(mean, quality);
}

}  // namespace stint
