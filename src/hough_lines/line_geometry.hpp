#pragma once

// What spacing needs to know of lines. Two are near if the chord that each cuts from the image lies within
// the distance of the other. Nothing compares angles, so the seam between π and 0 is no special case.

#include <bit>
#include <cmath>
#include <cstdint>

#include "core/spacing.hpp"
#include "hough_lines/peaks.hpp"

namespace muster::detail {

MUSTER_HOST_DEVICE inline int lowest_bit(std::uint32_t bits) {
#ifdef __CUDA_ARCH__
  return __ffs(static_cast<int>(bits)) - 1;
#else
  return std::countr_zero(bits);
#endif
}

// The steps at one angle whose lines pass near both ends of a chord. There are none if `last` is the lesser.
struct step_range {
  float first;
  float last;
};

struct chord {
  float x1;
  float y1;
  float x2;
  float y2;

  [[nodiscard]] MUSTER_HOST_DEVICE step_range steps_within(float reach, const normal& towards) const {
    const float one = towards.project(x1, y1);
    const float other = towards.project(x2, y2);
    return {larger(one, other) - reach, smaller(one, other) + reach};
  }
};

// An interval along a line, measured from its point nearest the image's centre.
struct line_interval {
  float from;
  float to;

  // Keeps the part where offset + t × slope is within ±limit.
  MUSTER_HOST_DEVICE void clip(float offset, float slope, float limit) {
    constexpr float level = 1e-9F;
    if (std::fabs(slope) < level) return;
    const float one = (-limit - offset) / slope;
    const float other = (limit - offset) / slope;
    from = larger(from, smaller(one, other));
    to = smaller(to, larger(one, other));
  }
};

class line_rule {
 public:
  struct shape {
    chord ends;
    detail::normal normal;
    int step;
    int angle;
  };

  line_rule(const line_space& space, const angle_entry* table, double distance)
      : table_(table),
        half_width_(static_cast<float>(space.image().width) / 2),
        half_height_(static_cast<float>(space.image().height) / 2),
        rho_step_(static_cast<float>(space.grid().rho_step)),
        largest_theta_step_(static_cast<float>(std::min(space.grid().theta_step, 4.0) + theta_rounding)),
        reach_(static_cast<float>(std::min((distance + slack) / rho_step_, 4.0 * (space.rho_bins() + 1)))),
        zero_bin_(space.zero_bin()) {}

  [[nodiscard]] MUSTER_HOST_DEVICE shape shape_of(int /*frame*/, const peak& cell) const {
    const normal scaled = table_[cell.angle].normal;
    const int step = cell.bin - zero_bin_;
    return {chord_of(scaled, step), scaled, step, cell.angle};
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool near(const shape& weaker, const shape& stronger) const {
    return stays_near(weaker.ends, stronger) && stays_near(stronger.ends, weaker);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE step_range steps_near(const chord& ends, int angle) const {
    return ends.steps_within(reach_, table_[angle].normal);
  }

  // An empty range of steps_near closes only so fast. It takes at least this many angles for each step.
  [[nodiscard]] MUSTER_HOST_DEVICE float angles_per_step(const chord& ends) const {
    const float length = std::fabs(ends.x2 - ends.x1) + std::fabs(ends.y2 - ends.y1) + 1;
    return rho_step_ / (length * largest_theta_step_);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE int bin_of(int step) const { return step + zero_bin_; }

 private:
  static constexpr double theta_rounding = 2e-6;

  // In pixels. Without it, rounding would decide for parallel lines exactly the distance apart.
  static constexpr double slack = 1.0 / 64;

  [[nodiscard]] MUSTER_HOST_DEVICE bool stays_near(const chord& ends, const shape& other) const {
    const step_range steps = ends.steps_within(reach_, other.normal);
    return steps.first <= static_cast<float>(other.step) && static_cast<float>(other.step) <= steps.last;
  }

  // A line that just misses the image, as a corner pixel's may, has a chord of one point beside that corner.
  [[nodiscard]] MUSTER_HOST_DEVICE chord chord_of(const normal& scaled, int step) const {
    const float centre_x = half_width_ - 0.5F;
    const float centre_y = half_height_ - 0.5F;
    const float cosine = times(scaled.cosine, rho_step_);
    const float sine = times(scaled.sine, rho_step_);
    const float distance = times(static_cast<float>(step) - scaled.project(centre_x, centre_y), rho_step_);
    const float x = times(distance, cosine);
    const float y = times(distance, sine);

    const float longest = half_width_ + half_height_;
    line_interval inside{-longest, longest};
    inside.clip(x, -sine, half_width_);
    inside.clip(y, cosine, half_height_);
    if (inside.from > inside.to)
      inside.from = inside.to = smaller(larger(times(inside.from + inside.to, 0.5F), -longest), longest);
    return {centre_x + x - times(inside.from, sine), centre_y + y + times(inside.from, cosine),
            centre_x + x - times(inside.to, sine), centre_y + y + times(inside.to, cosine)};
  }

  const angle_entry* table_;
  float half_width_;
  float half_height_;
  float rho_step_;
  float largest_theta_step_;
  float reach_;  // the distance, in steps
  int zero_bin_;
};

// A bit for each cell of one frame's accumulator, set if its line was kept.
struct kept_lines {
  static constexpr int word_bits = 32;

  line_rule rule;
  int angles;
  int bins;
  std::uint32_t* words;

  [[nodiscard]] MUSTER_HOST_DEVICE int row_words() const { return divide_up(bins, word_bits); }
  [[nodiscard]] MUSTER_HOST_DEVICE word_span words_to_zero() const {
    return {words, std::int64_t{row_words()} * angles};
  }

  MUSTER_HOST_DEVICE void keep(const line_rule::shape& kept) const {
    const int bin = rule.bin_of(kept.step);
    set_bits(word_of(kept.angle, bin), 1U << bin % word_bits);
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool crowded(const line_rule::shape& weaker) const {
    constexpr float rounding_doubt = 4;
    const float angles_per_step = rule.angles_per_step(weaker.ends);
    for (int angle = 0; angle < angles; ++angle) {
      const step_range steps = rule.steps_near(weaker.ends, angle);
      if (steps.first <= steps.last && has_near(weaker, angle, steps)) return true;
      const float hopeless = (steps.first - steps.last - rounding_doubt) * angles_per_step;
      if (hopeless >= 1) angle += static_cast<int>(smaller(hopeless, static_cast<float>(max_hough_angles)));
    }
    return false;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE bool has_near(const line_rule::shape& weaker, int angle,
                                                 step_range steps) const {
    const int last = smaller(rule.bin_of(static_cast<int>(std::floor(steps.last))), bins - 1);
    for (int bin = larger(rule.bin_of(static_cast<int>(std::ceil(steps.first))), 0); bin <= last; ++bin) {
      const std::uint32_t rest = word_of(angle, bin) >> bin % word_bits;
      if (rest == 0) {
        bin |= word_bits - 1;
      } else {
        bin += lowest_bit(rest);
        if (bin <= last && rule.near(weaker, rule.shape_of(0, {0, angle, bin}))) return true;
      }
    }
    return false;
  }

  [[nodiscard]] MUSTER_HOST_DEVICE std::uint32_t& word_of(int angle, int bin) const {
    return words[std::int64_t{angle} * row_words() + bin / word_bits];
  }
};

class line_geometry : public line_rule {
 public:
  line_geometry(scratch_plan& plan, const line_space& space, const angle_entry* table, double distance)
      : line_rule(space, table, distance),
        angles_(space.angles()),
        bins_(space.rho_bins()),
        frame_words_(std::int64_t{divide_up(bins_, kept_lines::word_bits)} * angles_),
        words_(plan.take<std::uint32_t>(distance > 0 ? frame_words_ * space.image().batch : 0)) {}

  [[nodiscard]] MUSTER_HOST_DEVICE kept_lines index_of(int frame, std::int64_t /*most_kept*/) const {
    return {*this, angles_, bins_, words_ + frame * frame_words_};
  }

 private:
  int angles_;
  int bins_;
  std::int64_t frame_words_;
  std::uint32_t* words_;
};

}  // namespace muster::detail
