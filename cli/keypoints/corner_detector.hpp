#pragma once

// Harris and Shi-Tomasi corners.

#include <optional>

#include "flags.hpp"
#include "muster/corners.hpp"
#include "pixels/unsigned_input.hpp"

namespace muster::cli {

struct corner_flags {
  std::optional<double> quality;
  std::optional<int> window;
  std::optional<int> aperture;
  std::optional<double> harris_k;

  // The name of one that the user gave, or null.
  [[nodiscard]] const char* given() const;
};

void add_corner_flags(flag_set& flags, corner_flags& options);

class corner_detector {
 public:
  // `count` applies after `min_distance`.
  corner_detector(context& context, corner_measure measure, const corner_flags& flags, double min_distance,
                  std::optional<std::int64_t> count);

  // How far from a pixel it looks.
  [[nodiscard]] int reach() const { return options_.window / 2 + options_.aperture / 2; }

  // Fills `corners`, strongest first, growing it as needed, and returns them.
  std::vector<keypoint> find(const frame& input, const unsigned_image& image, list<keypoint>& corners);

  // Takes the score of a 32-bit image, which was scaled to 16 bits, back to that image's own units.
  [[nodiscard]] double unscaled(float score, const unsigned_image& image) const;

 private:
  double choose_quality(const frame& input, const unsigned_image& image, list<keypoint>& corners);
  double best_score(const unsigned_image& image, mask_view mask, list<keypoint>& corners);
  std::vector<keypoint> collect(const unsigned_image& image, const find_corners_options& options,
                                list<keypoint>& corners);

  context& context_;
  find_corners_options options_;
  std::optional<double> quality_;
  staging mask_;
};

}  // namespace muster::cli
