#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "model/profile.h"
#include "report/table/table.h"

namespace stint {

// Turns the model's sums into the figures that a report shows. Whole results stay whole numbers.
class Scale {
 public:
  // Figures become means over `runs`. `in_ticks` needs a profile that is in ticks or calibrated.
  Scale(const Profile& profile, std::uint32_t runs, bool in_ticks = false);

  Cell cost(Cost sum, Quality quality = Quality::exact) const;
  // To three decimal places, for a cost that was computed and not summed.
  Cell rounded_cost(double sum, Quality quality = Quality::exact) const;
  Cell count(std::uint64_t sum, Quality quality = Quality::exact) const;
  // For the cost of one call, which repeats do not multiply.
  Scale single() const;

  Unit unit() const { return unit_; }
  std::string_view unit_name() const;
  Format format() const { return unit_ == Unit::ns ? Format::duration : Format::number; }
  // "1.50 ms", "1,200 ticks".
  std::string text(Cost sum) const { return text(cost(sum)); }
  std::string text(const Cell& cost) const;
  // "1 call", "2.5 calls".
  std::string counted(std::uint64_t sum, std::string_view noun) const;
  // "1.50 KiB".
  std::string bytes(std::uint64_t sum) const { return cell_text(count(sum), Format::bytes); }

 private:
  Unit unit_;
  std::uint32_t runs_;
  double steps_per_unit_;
  double ticks_per_ns_ = 0;  // 0 unless nanoseconds are being converted.
};

// Unknown if `whole` is 0.
Cell percent_cell(double part, double whole, Quality quality = Quality::exact);

// "12.5%", or "-" if `whole` is 0.
std::string share_text(double part, double whole, Quality quality = Quality::exact);

}  // namespace stint
