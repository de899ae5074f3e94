#pragma once

// Contrast from histograms. In both operations `output` has the image's extent, and is either the very same
// view or apart from it. Each frame of a batch is treated by itself. A mask chooses the pixels that are
// counted, and every pixel is mapped. Time grows with the pixels, and with the 256 or 65,536 levels of each
// frame's or tile's table. Scratch is within about 64 MiB, or what one frame needs if that is more.

#include <cstdint>

#include "muster/image.hpp"

namespace muster {

struct equalize_options {
  mask_view mask = {};
};

/// Spreads a frame's levels so that its histogram is as flat as it can be, as cv::equalizeHist does at 8
/// bits. With n pixels counted, h of them at the lowest level and c at or below a level, that level becomes
/// (c − h) × (top / (n − h)) in floats, rounded half to even, where top is 255 or 65,535. A frame with fewer
/// than two levels counted is left as it is.
void equalize(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> output,
              const equalize_options& options = {});
void equalize(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> output,
              const equalize_options& options = {});

/// The most tiles in a frame, at 8 and at 16 bits, and the most pixels in a tile.
inline constexpr int max_clahe_tiles = 1 << 16;
inline constexpr int max_deep_clahe_tiles = 1 << 10;
inline constexpr std::int64_t max_clahe_tile_pixels = (std::int64_t{1} << 31) - 1;

struct clahe_options {
  /// No level of a tile counts for more than this many times the mean of all 256 or 65,536 levels, though
  /// always for one pixel. 0 means no limit.
  double clip_limit = 40;

  /// Tiles across and down, at least 1 each. They may outnumber the pixels.
  int tiles_x = 8;
  int tiles_y = 8;

  /// A tile's area is then its admitted pixels, and a tile with none maps each level to itself.
  mask_view mask = {};
};

/// Contrast-limited adaptive histogram equalisation, with the bytes of cv::CLAHE. Each tile gets a table from
/// its clipped histogram, and a pixel blends the tables of the four tiles whose centres lie round it. Unless
/// the tiles divide both sides, the frame is first mirrored to the right and down by tiles − side mod tiles.
void clahe(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> output,
           const clahe_options& options = {});
void clahe(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> output,
           const clahe_options& options = {});

}  // namespace muster
