#include <algorithm>
#include <cstdint>

#include "core/warp_max.cuh"
#include "corners/response_strip.cuh"
#include "corners/response_tile.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {
namespace {

// The whole warp calls this. The atomic orders nothing.
__device__ void report_strongest(std::int32_t* strongest, int frame, std::int32_t strength) {
  if (strongest == nullptr) return;
  strength = warp_max(strength);
  if (lane_index() == 0 && strength > 0) atomicMax(strongest + frame, strength);
}

// As many as the registers of a multiprocessor hold.
constexpr int resident_strips(int window) { return window <= 5 ? 16 : 12; }

// A block is one warp, so that what depends on the strip alone is worked out once for all lanes.
template <class Pixel, int Window, corner_measure Measure>
__global__ void __launch_bounds__(warp_size, resident_strips(Window))
    score_strips(const __grid_constant__ response_job<Pixel> job, int rows, int across, int per_frame) {
  let_next_kernel_start();
  const auto [frame, strip] = place_of(blockIdx.x, per_frame);
  const auto [down, right] = place_of(strip, across);
  report_strongest(job.strongest, frame,
                   score_strip<Window, Measure>(job, {right * warp_columns, down * rows}, rows, frame));
}

template <class Pixel>
__global__ void __launch_bounds__(response_tile_threads)
    score_tiles(const __grid_constant__ response_job<Pixel> job, int across, int per_frame) {
  extern __shared__ std::int64_t tile_memory[];
  let_next_kernel_start();
  const auto [frame, place] = place_of(blockIdx.x, per_frame);
  const auto [down, right] = place_of(place, across);
  const point corner{right * response_tile_width, down * response_tile_height};
  const response_tile tile{tile_memory, job.window};
  tile.find_gradients(job, corner, frame);
  __syncthreads();  // the gradients are in before anyone sums a column
  tile.sum_columns();
  __syncthreads();  // the columns are summed before anyone sums a row
  report_strongest(job.strongest, frame, tile.score(job, corner, frame));
}

template <int Window, class Pixel>
void respond_by_strips(const call& call, const response_job<Pixel>& job) {
  // A strip repeats a window's rows, so the strips are as long as still fills the GPU, in one wave.
  constexpr int fewest_rows = 2 * Window;
  constexpr int most_rows = 64;
  const int across = divide_up(job.response.width(), warp_columns);
  const std::int64_t wave = std::int64_t{call.gpu().multiprocessors} * resident_strips(Window);
  const std::int64_t down = std::max<std::int64_t>(wave / (std::int64_t{across} * job.image.batch()), 1);
  constexpr int step = row_reader<Pixel>::in_flight;
  const int rows = std::clamp(divide_up(job.image.height(), down * step) * step, fewest_rows, most_rows);
  const int per_frame = across * divide_up(job.image.height(), rows);
  launch(call,
         job.scorer.measure == corner_measure::harris
             ? score_strips<Pixel, Window, corner_measure::harris>
             : score_strips<Pixel, Window, corner_measure::shi_tomasi>,
         {std::int64_t{per_frame} * job.image.batch(), warp_size}, job, rows, across, per_frame);
}

template <class Pixel>
void respond_by_tiles(const call& call, const response_job<Pixel>& job) {
  const int across = divide_up(job.response.width(), response_tile_width);
  const int per_frame = across * divide_up(job.image.height(), response_tile_height);
  launch(call, score_tiles<Pixel>,
         {std::int64_t{per_frame} * job.image.batch(), response_tile_threads,
          static_cast<std::size_t>(response_tile::bytes_for(job.window))},
         job, across, per_frame);
}

// The window, if strips can take it, or else 0. They mirror the image only once.
template <class Pixel>
int strip_window(const response_job<Pixel>& job) {
  return job.aperture == 3 && std::min(job.image.width(), job.image.height()) > lane_columns ? job.window : 0;
}

}  // namespace

void respond_on_gpu(call& call, const response_job<std::uint8_t>& job) {
  switch (strip_window(job)) {
    case 2:
      respond_by_strips<2>(call, job);
      break;
    case 3:
      respond_by_strips<3>(call, job);
      break;
    case 5:
      respond_by_strips<5>(call, job);
      break;
    case 7:
      respond_by_strips<7>(call, job);
      break;
    default:
      respond_by_tiles(call, job);
  }
}

void respond_on_gpu(call& call, const response_job<std::uint16_t>& job) {
  if (strip_window(job) == 3) {
    respond_by_strips<3>(call, job);
  } else {
    respond_by_tiles(call, job);
  }
}

}  // namespace muster::detail
