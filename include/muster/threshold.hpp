#pragma once

#include <cstdint>
#include <optional>

#include "muster/histogram.hpp"
#include "muster/value_test.hpp"

namespace muster {

struct otsu_options {
  /// Only the pixels that it admits are counted.
  mask_view mask = {};
};

/// Otsu's level of each frame, in the context's memory, for above_levels(levels): the level that gives the
/// greatest variance between the pixels at or below it and the rest. Of equally good levels it is the lowest.
/// As in cv::threshold, each side must hold 2⁻²³ of the pixels, and a frame with no such level, such as a
/// constant or empty one, gives 0. `levels` has an item for each frame. Scratch stays within about 64 MiB.
void otsu(context& context, image_view<const std::uint8_t> image, array_view<double> levels,
          const otsu_options& options = {});
void otsu(context& context, image_view<const std::uint16_t> image, array_view<double> levels,
          const otsu_options& options = {});

struct otsu_counts_options {
  /// The range that the histogram was made with. The level is then the greatest double in the chosen bin, so
  /// that above_levels(levels) passes just the samples past that bin. Without it the level is the bin's
  /// number.
  std::optional<value_range> range = {};
};

/// The same from even bins, with a level for each channel of each frame, at frame × channels + channel. Only
/// the bins take part, and not the counts below, above and NaN. The level is incomplete_level if the counts
/// are incomplete, or if their sum times the number of bins doesn't fit in 64 bits.
void otsu(context& context, bin_counts_view counts, array_view<double> levels,
          const otsu_counts_options& options = {});

struct threshold_options {
  /// Pixels that it doesn't admit become 0.
  mask_view mask = {};
};

/// Writes 255 where a one-channel image of any sample type passes the test, and 0 elsewhere. `output` has the
/// image's extent, and is either the very same bytes or apart from it. It needs no scratch. A frame whose
/// level is NaN, incomplete_level included, comes out all 0.
void threshold(context& context, const any_view& image, image_view<std::uint8_t> output,
               const value_test& test, const threshold_options& options = {});

}  // namespace muster
