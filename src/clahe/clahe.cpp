#include <utility>

#include "clahe/clahe_paths.hpp"
#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "core/pixel_map.hpp"
#include "core/scratch_plan.hpp"
#include "muster/equalize.hpp"

namespace muster {
namespace {

void check_tiles(const detail::call& call, const clahe_options& options, int most_tiles) {
  const auto refuse = [&](error_code code, const auto&... reason) {
    call.fail(code, detail::message("options.tiles_x and options.tiles_y are ", options.tiles_x, " and ",
                                    options.tiles_y, "; ", reason...));
  };
  if (options.tiles_x < 1 || options.tiles_y < 1) refuse(error_code::invalid_argument, "each is at least 1");
  if (std::int64_t{options.tiles_x} * options.tiles_y > most_tiles)
    refuse(error_code::too_large, "at this depth a frame has at most ", most_tiles, " tiles");
}

// If either side needs padding OpenCV pads both, even one that divides.
extent checked_tile_size(const detail::call& call, extent size, const clahe_options& options) {
  const int padding = size.width % options.tiles_x == 0 && size.height % options.tiles_y == 0 ? 0 : 1;
  const extent tile{size.width / options.tiles_x + padding, size.height / options.tiles_y + padding};
  if (std::int64_t{tile.width} * tile.height > max_clahe_tile_pixels) {
    call.fail(error_code::too_large, detail::message("a tile is ", tile.width, " x ", tile.height,
                                                     "; it has at most ", max_clahe_tile_pixels, " pixels"));
  }
  return tile;
}

template <class Pixel>
void clahe_frames(context& context, image_view<const Pixel> image, image_view<Pixel> output,
                  const clahe_options& options) {
  constexpr std::int64_t levels = detail::level_count<Pixel>;
  detail::call call{context, "clahe"};
  call.check_image("image", detail::region_of(image));
  const mask_view mask =
      check_pixel_map(call, detail::region_of(image), detail::region_of(output), options.mask);
  detail::check_not_negative(call, "options.clip_limit", options.clip_limit);
  check_tiles(call, options, sizeof(Pixel) == 1 ? max_clahe_tiles : max_deep_clahe_tiles);
  const extent tile = checked_tile_size(call, image.extent(), options);

  if (detail::region_of(image).empty()) return;
  const std::int64_t tile_levels = levels * options.tiles_x * options.tiles_y;
  const std::int64_t entries =
      call.on_gpu() && sizeof(Pixel) == 1
          ? levels * detail::tiles_round_a_gap * (options.tiles_x + 1) * (options.tiles_y + 1)
          : tile_levels;
  const std::int64_t count_bytes = call.on_gpu() ? tile_levels * sizeof(std::uint32_t) : 0;
  const int group = detail::frames_per_group(image.extent(), entries * sizeof(Pixel) + count_bytes);
  const std::int64_t counters =
      call.on_gpu() ? group * tile_levels : call.threads() * levels * detail::cpu_count_copies<Pixel>;
  const auto [tables, counts] = plan_scratch(call, [&](detail::scratch_plan& plan) {
    return std::pair{plan.take<Pixel>(group * entries), plan.take<std::uint32_t>(counters)};
  });
  for (int first = 0; first < image.batch(); first += group) {
    const detail::clahe_job<Pixel> job{detail::frames_of(image, first, group),
                                       detail::frames_of(output, first, group),
                                       detail::frames_of(mask, first, group),
                                       options.clip_limit,
                                       {options.tiles_x, tile.width},
                                       {options.tiles_y, tile.height},
                                       tables,
                                       counts};
    if (!call.on_gpu()) {
      clahe_on_cpu(call, job);
    } else if constexpr (detail::has_cuda) {
      clahe_on_gpu(call, job);
    }
  }
}

}  // namespace

void clahe(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> output,
           const clahe_options& options) {
  clahe_frames(context, image, output, options);
}

void clahe(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> output,
           const clahe_options& options) {
  clahe_frames(context, image, output, options);
}

}  // namespace muster
