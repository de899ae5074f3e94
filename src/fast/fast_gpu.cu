// FAST in two kernels. The first marks the corners of each tile in a plane of bits, whose rows are the
// image's with the tiles' margins left in, and the second is select's scatter. Scores of 8 bits pass between
// them in an image. One of 16 bits would exceed the bound on scratch, so those corners are scored again.

#include <cstdint>

#include "fast/fast_paths.hpp"
#include "fast/fast_tile.cuh"
#include "select/scatter.cuh"

namespace muster::detail {
namespace {

// One round to a tile spreads a frame's corners over as many warps as there can be.
using shape = scatter_shape<1, threads_at_48_registers>;

template <class Pixel>
__global__ void __launch_bounds__(tile_warps* warp_size,
                                  blocks_to_fill(sizeof(Pixel) == 1 ? threads_at_48_registers
                                                                    : threads_at_64_registers,
                                                 tile_warps* warp_size))
    mark_corners(fast_job<Pixel> job, mark_plane marks, image_view<std::uint8_t> scores, int tiles_across,
                 int tiles_per_frame) {
  using tile_type = fast_tile<Pixel>;
  __shared__ tile_type tile;
  const block_place place = place_of(blockIdx.x, tiles_per_frame);
  const auto [tile_y, tile_x] = place_of(place.part, tiles_across);
  const tile_origin origin{tile_x * tile_width - tile_margin, tile_y * tile_height - 1, place.frame};

  tile.load(job.image, origin);
  marks.prepare_scatter();
  __syncthreads();  // the pixels are in, and the contrasts zero, before anyone scores
  const int corners = tile.score(job.image, origin, job.options.threshold);
  __syncthreads();  // every contrast is in before anyone compares with a neighbour's
  tile.mark(corners, origin, job.options, scores);

  const auto row = static_cast<int>(threadIdx.x / tile_type::words_per_row);
  if (row >= 1 && row <= tile_height && origin.y + row < job.image.height()) {
    const std::int64_t tile_row = std::int64_t{origin.y + row} * tiles_across + tile_x;
    marks.frame<std::uint32_t>(
        place.frame)[tile_row * tile_type::words_per_row + threadIdx.x % tile_type::words_per_row] =
        tile.own_marks();
  }
}

template <class Pixel>
struct emit_corner {
  image_view<const Pixel> image;
  image_view<const std::uint8_t> scores;
  divider plane_rows;

  __device__ keypoint operator()(int frame, std::int64_t position) const {
    const auto [row, plane_x] = plane_rows.divide(position);
    const auto y = static_cast<int>(row);
    const auto column = static_cast<unsigned>(plane_x);
    const auto x = static_cast<int>(column / tile_columns * tile_width + column % tile_columns - tile_margin);
    return {static_cast<float>(x), static_cast<float>(y), static_cast<float>(score_at(x, y, frame))};
  }

  [[nodiscard]] __device__ int score_at(int x, int y, int frame) const {
    if constexpr (sizeof(Pixel) == 1) {
      return scores(x, y, frame);
    } else {
      return contrast_at([&](int dx, int dy) { return image(x + dx, y + dy, frame); }) - 1;
    }
  }
};

template <class Pixel>
void find_corners(call& call, const fast_job<Pixel>& job) {
  const int tiles_across = divide_up(job.image.width() - ring_radius, tile_width);
  const int tiles_per_frame = tiles_across * divide_up(job.image.height(), tile_height);
  const std::int64_t plane_width = std::int64_t{tiles_across} * tile_columns;
  const std::int64_t score_bytes =
      sizeof(Pixel) == 1 ? region_of(job.image).frame_items() * job.image.batch() : 0;
  const mark_plane marks =
      shape::reserve(call, plane_width * job.image.height(), job.image.batch(), score_bytes);
  const image_view<std::uint8_t> scores{shape::extra_bytes(marks), memory_kind::device, job.image.extent()};
  launch(call, mark_corners<Pixel>,
         {std::int64_t{tiles_per_frame} * job.image.batch(), tile_warps * warp_size}, job, marks, scores,
         tiles_across, tiles_per_frame);
  scatter<shape>(call, marks, emit_corner<Pixel>{job.image, scores, divider{plane_width}}, job.corners);
}

}  // namespace

void fast_on_gpu(call& call, const fast_job<std::uint8_t>& job) { find_corners(call, job); }
void fast_on_gpu(call& call, const fast_job<std::uint16_t>& job) { find_corners(call, job); }

}  // namespace muster::detail
