#pragma once

// A histogram of the spokes' lengths for each polarity, and the circles that its peaks suggest.

#include <cmath>

#include "hough_circles/centre_votes.hpp"
#include "hough_circles/outline.hpp"

namespace muster::detail {

// A peak is five bins wide, and these read that far from `bin`.
inline constexpr int peak_half_width = 2;

MUSTER_HOST_DEVICE inline int points_round(const int* bin) {
  return bin[-2] + bin[-1] + bin[0] + bin[1] + bin[2];
}

MUSTER_HOST_DEVICE inline int height_at(const int* bin) {
  return bin[-2] + 2 * bin[-1] + 3 * bin[0] + 2 * bin[1] + bin[2];
}

class radius_histogram {
 public:
  static constexpr int bins_per_tolerance = 3;
  static constexpr int peak_reach = 3;

  // Two edges of opposite polarity are the sides of one drawn line if they are at most this many bins apart,
  // neither is twice as complete as the other, and each is the other's nearest.
  MUSTER_HOST_DEVICE static int widest_line_for(const radius_level& level, float tolerance) {
    constexpr int least_if_rough = 3 * bins_per_tolerance;
    return larger(nearest_int(level.line_width / (tolerance / bins_per_tolerance)),
                  tolerance > tight_tolerance ? least_if_rough : peak_half_width);
  }

  // The bins on each side that serve only to judge the others: a partner's partner must be a peak.
  MUSTER_HOST_DEVICE static int padding_for(int widest_line) {
    return 2 * widest_line + peak_reach + peak_half_width;
  }

  // A level looks beyond its own radii, since a circle between two may stand out in only one's votes.
  MUSTER_HOST_DEVICE static int bins_for(const radius_level& level, float tolerance) {
    const float reach = level.half_width + times(level.cell_side, 0.5F);
    const int padding = padding_for(widest_line_for(level, tolerance));
    return 2 * (static_cast<int>(reach / (tolerance / bins_per_tolerance)) + 1 + padding) + 1;
  }

  // `counts` has room for twice bins_for.
  MUSTER_HOST_DEVICE radius_histogram(int* counts, const radius_level& level, float tolerance)
      : counts_(counts),
        bins_(bins_for(level, tolerance)),
        widest_line_(widest_line_for(level, tolerance)),
        middle_radius_(level.radius),
        bin_width_(tolerance / bins_per_tolerance) {}

  [[nodiscard]] MUSTER_HOST_DEVICE int bins() const { return bins_; }
  [[nodiscard]] MUSTER_HOST_DEVICE int padding() const { return padding_for(widest_line_); }

  // The spokes to count. The padding's far end seldom matters, and wide bins would make it most of the work.
  [[nodiscard]] MUSTER_HOST_DEVICE float half_width() const {
    return offset_of(bins_ - 1 - (bin_width_ > tight_tolerance / bins_per_tolerance ? 12 : 4));
  }

  // For a spoke within half_width of the level's radius.
  [[nodiscard]] MUSTER_HOST_DEVICE int* counter_of(const spoke& point) const {
    return at(point.polarity, bins_ / 2 + nearest_int((point.length - middle_radius_) / bin_width_));
  }

  // If a circle with at least `share` points to a pixel of its outline has an edge at this bin, which is not
  // in the padding, sets its radius and edge_offset. A line is reported at only one of its edges.
  MUSTER_HOST_DEVICE bool suggest(int polarity, int bin, float share, outline& circle) const {
    const float needed = times(circumference(radius_of(bin)), share);
    const int own = points_round(at(polarity, bin));
    if (static_cast<float>(2 * own) < needed || !is_peak(polarity, bin)) return false;
    int other = partner_of(polarity, bin);
    if (other != none && partner_of(1 - polarity, other) != bin) other = none;
    if (other != none && polarity == 1 && other >= padding() && other < bins_ - padding() &&
        points_round(at(0, other)) >= own)
      return false;
    if (other == none) other = bin;
    if (static_cast<float>(own + points_round(at(1 - polarity, other))) < needed) return false;
    circle.radius = middle_radius_ + times(offset_of(bin) + offset_of(other), 0.5F);
    // No line is this thin: it is one rim, bright on one side of the circle and dark on the other.
    const int gap = std::abs(bin - other) <= peak_half_width ? 0 : bin - other;
    circle.edge_offset = times(static_cast<float>(polarity == 1 ? gap : -gap), times(bin_width_, 0.5F));
    return true;
  }

 private:
  static constexpr int none = -1;

  [[nodiscard]] MUSTER_HOST_DEVICE int* at(int polarity, int bin) const {
    return counts_ + polarity * bins_ + bin;
  }
  [[nodiscard]] MUSTER_HOST_DEVICE float offset_of(int bin) const {
    const int from_middle = bin - bins_ / 2;
    return times(static_cast<float>(from_middle), bin_width_);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE float radius_of(int bin) const { return middle_radius_ + offset_of(bin); }

  // Of equals the innermost is the peak.
  [[nodiscard]] MUSTER_HOST_DEVICE bool is_peak(int polarity, int bin) const {
    const int* counter = at(polarity, bin);
    const int height = height_at(counter);
    for (int distance = 1; distance <= peak_reach; ++distance) {
      if (height_at(counter - distance) >= height || height_at(counter + distance) > height) return false;
    }
    return true;
  }

  // The nearest peak of the other polarity with at least half as many points for its radius.
  [[nodiscard]] MUSTER_HOST_DEVICE int partner_of(int polarity, int bin) const {
    const auto own = static_cast<float>(points_round(at(polarity, bin)));
    for (int turn = 1; turn <= 2 * widest_line_ + 1; ++turn) {
      const int other = turn % 2 == 0 ? bin - turn / 2 : bin + turn / 2;
      const auto twice = static_cast<float>(2 * points_round(at(1 - polarity, other)));
      if (times(twice, radius_of(bin)) >= times(own, radius_of(other)) && is_peak(1 - polarity, other))
        return other;
    }
    return none;
  }

  int* counts_;
  int bins_;
  int widest_line_;
  float middle_radius_;
  float bin_width_;
};

}  // namespace muster::detail
