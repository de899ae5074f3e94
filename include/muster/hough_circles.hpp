#pragma once

#include <cstdint>
#include <optional>

#include "muster/canny.hpp"
#include "muster/image.hpp"
#include "muster/list.hpp"

namespace muster {

struct circle {
  float x;
  float y;
  float radius;
  float score;  ///< The share of its outline that has an edge facing the centre, from 0 to 1.

  friend bool operator==(const circle&, const circle&) = default;
};

struct hough_circles_options {
  /// In pixels, both included.
  double min_radius = 10;
  double max_radius = 50;

  /// Canny's thresholds and norm, for the edges that vote.
  double low = 50;
  double high = 150;
  gradient_norm norm = gradient_norm::l1;

  /// A circle has at least this score.
  double min_score = 0.5;

  /// Drops a circle whose centre is within this many pixels of that of a stronger one that is kept, unless
  /// the two are concentric. 0 drops none: each real circle gives one result even so.
  double min_distance = 0;

  /// How many to keep in each frame, of those that min_distance leaves. The default keeps them all.
  std::optional<std::int64_t> count = {};

  /// The pixels that may vote.
  mask_view mask = {};
};

/// The circles of a gray image, to a fraction of a pixel, by highest score. There is no blur; see
/// gaussian_blur.
void hough_circles(context& context, image_view<const std::uint8_t> image, list_view<circle> circles,
                   const hough_circles_options& options = {});
void hough_circles(context& context, image_view<const std::uint16_t> image, list_view<circle> circles,
                   const hough_circles_options& options = {});

}  // namespace muster
