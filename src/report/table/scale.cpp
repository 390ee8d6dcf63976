#include "report/table/scale.h"

#include <algorithm>
#include <cmath>

#include "support/error.h"

namespace stint {

Scale::Scale(const Profile& profile, std::uint32_t runs, bool in_ticks)
    : unit_(profile.unit),
      runs_(std::max(runs, 1U)),
      steps_per_unit_(std::pow(10.0, profile.decimals)) {
  if (!in_ticks || unit_ == Unit::ticks) return;
  if (unit_ != Unit::ns || !profile.calibration || !(profile.calibration->ticks_per_ns > 0)) {
    throw Error("cannot show ticks: the file does not say how fast its clock ran");
  }
  unit_ = Unit::ticks;
  ticks_per_ns_ = profile.calibration->ticks_per_ns;
}

Cell Scale::cost(Cost sum, Quality quality) const {
  if (ticks_per_ns_ > 0) {
    const double ticks = rounded_cost(static_cast<double>(sum)).number();
    return {static_cast<std::int64_t>(std::llround(ticks)), quality};
  }
  const double divisor = steps_per_unit_ * runs_;
  if (divisor < 0x1p62 && sum % static_cast<Cost>(divisor) == 0) {
    return {sum / static_cast<Cost>(divisor), quality};
  }
  return {static_cast<double>(sum) / divisor, quality};
}

Cell Scale::rounded_cost(double sum, Quality quality) const {
  const double steps = sum * (ticks_per_ns_ > 0 ? ticks_per_ns_ : 1) / runs_;
  return {std::round(steps * 1000) / (1000 * steps_per_unit_), quality};
}

Cell Scale::count(std::uint64_t sum, Quality quality) const {
  if (sum % runs_ == 0) return {sum / runs_, quality};
  return {static_cast<double>(sum) / runs_, quality};
}

Scale Scale::single() const {
  Scale scale = *this;
  scale.runs_ = 1;
  return scale;
}

std::string_view Scale::unit_name() const { return name_of(unit_); }

std::string Scale::text(const Cell& cost) const {
  const std::string figure = cell_text(cost, format());
  return unit_ == Unit::ns ? figure : fmt::format("{} {}", figure, unit_name());
}

std::string Scale::counted(std::uint64_t sum, std::string_view noun) const {
  return fmt::format("{} {}{}", cell_text(count(sum), Format::number), noun,
                     sum == runs_ ? "" : "s");
}

Cell percent_cell(double part, double whole, Quality quality) {
  if (whole <= 0) return {};
  return {std::round(part / whole * 1e8) / 1e6, quality};
}

std::string share_text(double part, double whole, Quality quality) {
  return cell_text(percent_cell(part, whole, quality), Format::percent);
}

}  // namespace stint
