// Local maxima on a GPU: one or two kernels mark the peaks in a plane of bits, and select's scatter lists
// them.

#include <array>

#include "local_maxima/large_windows.cuh"
#include "local_maxima/small_windows.cuh"

namespace muster::detail {
namespace {

// One round to a tile spreads a frame's peaks over as many warps as there can be.
using shape = scatter_shape<1, threads_at_48_registers>;

struct emit_peak {
  peak_job job;
  peak_marks marks;
  divider plane_rows;

  __device__ keypoint operator()(int frame, std::int64_t position) const {
    const auto [y, column] = plane_rows.divide(position);
    const auto bit = static_cast<unsigned>(column);
    return job.peak_at(marks.x_of(static_cast<int>(bit / warp_size), static_cast<int>(bit % warp_size)),
                       static_cast<int>(y), frame);
  }
};

}  // namespace

void local_maxima_on_gpu(call& call, const peak_job& job) {
  const extent size{job.scores.width(), job.scores.height(), job.peaks.batch()};
  const bool is_small = job.radius <= max_small_radius;
  const int margin = is_small ? job.radius : 0;
  const int strips = peak_marks::strips_for(size.width, margin);
  const std::int64_t plane_width = std::int64_t{strips} * warp_size;
  const std::int64_t maxima_count = is_small ? 0 : job.scores.samples.frame_items() * size.batch;
  const peak_marks marks{shape::reserve(call, plane_width * size.height, size.batch,
                                        maxima_count * std::int64_t{sizeof(std::uint32_t)}),
                         strips, margin};
  const peak_tile_grid tiles{strips, divide_up(size.height, peak_tile_rows), size.batch};

  if (is_small) {
    constexpr std::array<void (*)(peak_job, peak_marks, peak_tile_grid), max_small_radius> kernels{
        mark_in_small_windows<1>, mark_in_small_windows<2>, mark_in_small_windows<3>,
        mark_in_small_windows<4>};
    launch(call, kernels[job.radius - 1], tiles.shape(), job, marks, tiles);
  } else {
    const image_view<std::uint32_t> maxima{reinterpret_cast<std::uint32_t*>(shape::extra_bytes(marks.plane)),
                                           memory_kind::device, size};
    const peak_tile_grid pieces{divide_up(strips, strips_per_piece), size.height, size.batch};
    launch(call, search_rows, pieces.shape(), job, marks, pieces, maxima);
    launch(call, search_columns, tiles.shape(), job, marks, tiles, maxima);
  }
  scatter<shape>(call, marks.plane, emit_peak{job, marks, divider{plane_width}}, job.peaks);
}

}  // namespace muster::detail
