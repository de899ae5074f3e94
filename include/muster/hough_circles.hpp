#pragma once

#include <cstdint>
#include <optional>

#include "muster/canny.hpp"
#include "muster/image.hpp"
#include "muster/list.hpp"

namespace muster {

inline constexpr double min_circle_radius = 2;
inline constexpr double max_circle_radius = 8192;
inline constexpr double max_circle_tolerance = 0.15;
inline constexpr double max_circle_line_width = 200;

/// The widest and tallest image that hough_circles takes.
inline constexpr int max_circle_image_side = 44'000;

struct circle {
  float x;
  float y;
  float radius;
  float score;  ///< The share of its outline that has an edge facing the centre, from 0 to 1.

  friend bool operator==(const circle&, const circle&) = default;
};

struct hough_circles_options {
  /// In pixels, both included, from min_circle_radius to max_circle_radius. Time and scratch grow with the
  /// logarithm of their ratio.
  double min_radius = 10;
  double max_radius = 50;

  /// Canny's thresholds and norm, for the edges that vote.
  double low = 50;
  double high = 150;
  gradient_norm norm = gradient_norm::l1;

  /// A circle has at least this score, from 0 to 1. What is hidden or outside the frame counts as missing.
  double min_score = 0.6;

  /// How far out of round a circle may be, as a share of its radius, from 0 to max_circle_tolerance. An edge
  /// within 1.5 pixels (less below radius 10) always counts, and a circle that is that exact is preferred.
  double tolerance = 0.1;

  /// Opposite edges up to this many pixels apart are the two sides of one drawn line, whose middle is
  /// reported. A blur moves even a hairline's edges 2 sigma apart, so allow about 3 sigma.
  double line_width = 4.5;

  /// Drops a circle whose centre is less than this many pixels from that of a stronger one that is kept,
  /// unless the two are concentric: centres within 2 pixels, or 5% of the smaller radius. 0 drops none, and
  /// each real circle gives one result even so.
  double min_distance = 0;

  /// How many to keep in each frame, of those that min_distance leaves. The default keeps them all.
  std::optional<std::int64_t> count = {};

  /// The pixels whose edges count. A centre may lie outside it.
  mask_view mask = {};
};

/// The circles of a gray image, to a fraction of a pixel: by highest score, then largest radius, then y, then
/// x. There is no blur; see gaussian_blur.
///
/// Discs and drawn outlines count alike, bright or dark. Concentric edges are circles of their own, unless
/// they are the sides of one line. Each result has more than two thirds of its edge pixels to itself. Its
/// centre may lie outside the frame if min_score is below 0.5.
void hough_circles(context& context, image_view<const std::uint8_t> image, list_view<circle> circles,
                   const hough_circles_options& options = {});
void hough_circles(context& context, image_view<const std::uint16_t> image, list_view<circle> circles,
                   const hough_circles_options& options = {});

}  // namespace muster
