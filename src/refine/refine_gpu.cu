// Refinement on a GPU: a warp for each corner, whose lanes are the partial sums, and a thread for each peak.

#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"
#include "refine/corner_steps.hpp"
#include "refine/parabola.hpp"

namespace muster::detail {
namespace {

static_assert(partial_sums == warp_size);

// The patches of the largest window fit in the shared memory that needs no asking.
constexpr int corner_warps = 2;
constexpr int corner_blocks_per_multiprocessor = 16;
constexpr int peak_threads = 256;
constexpr int peak_blocks_per_multiprocessor = 4;

__device__ float blend(float from, float to, float fraction) { return from + times(fraction, to - from); }

__device__ float total_of(float sum) {
#pragma unroll
  for (int half = warp_size / 2; half != 0; half /= 2) sum += __shfl_xor_sync(all_lanes, sum, half);
  return sum;
}

// A warp's windows on one frame.
template <class Pixel>
struct window_summer {
  // With so few cells, a product and a shift divide exactly.
  static constexpr int reciprocal_bits = 20;

  const corner_refinement& job;
  const float* weights;
  float* patch;
  int frame;
  corner_window window{job.options.radius};
  int reciprocal = (1 << reciprocal_bits) / window.stride() + 1;

  __device__ gradient_sums operator()(const patch_origin& origin) const {
    sample_patch(origin);
    __syncwarp();  // the patch is whole before its gradients are taken
    const gradient_sums own = sum_own_cells();
    __syncwarp();  // and they are taken before the next patch replaces it
    return {total_of(own.xx), total_of(own.xy), total_of(own.yy), total_of(own.x), total_of(own.y)};
  }

  [[nodiscard]] __device__ point place_of_cell(int cell) const {
    const int row = cell * reciprocal >> reciprocal_bits;
    return {cell - row * window.stride(), row};
  }

  __device__ void sample_patch(const patch_origin& origin) const {
    const auto clamped = [](int index, int side) { return min(max(index, 0), side - 1); };
#pragma unroll 3
    for (int cell = lane_index(); cell < window.patch_cells(); cell += warp_size) {
      const point place = place_of_cell(cell);
      const int left = clamped(origin.x + place.x, static_cast<int>(job.image.width));
      const int right = clamped(origin.x + place.x + 1, static_cast<int>(job.image.width));
      const auto along_row = [&](int y) {
        const auto* row = reinterpret_cast<const Pixel*>(job.image.row(clamped(y, job.image.height), frame));
        return blend(__ldg(row + left), __ldg(row + right), origin.fraction_x);
      };
      patch[cell] =
          blend(along_row(origin.y + place.y), along_row(origin.y + place.y + 1), origin.fraction_y);
    }
  }

  [[nodiscard]] __device__ gradient_sums sum_own_cells() const {
    gradient_sums sums{};
    for (int cell = lane_index(); cell < window.cells(); cell += warp_size) {
      const point place = place_of_cell(cell);
      if (place.x >= window.side()) continue;
      const float* centre = patch + cell + window.stride() + 1;
      const float gradient_x = centre[1] - centre[-1];
      const float gradient_y = centre[window.stride()] - centre[-window.stride()];
      const float weight = times(weights[place.y], weights[place.x]) /
                           (fabsf(gradient_x) + fabsf(gradient_y) + least_gradient);
      const float xx = times(times(weight, gradient_x), gradient_x);
      const float xy = times(times(weight, gradient_x), gradient_y);
      const float yy = times(times(weight, gradient_y), gradient_y);
      const auto x = static_cast<float>(place.x - window.radius);
      const auto y = static_cast<float>(place.y - window.radius);
      sums = {sums.xx + xx, sums.xy + xy, sums.yy + yy, sums.x + (times(xx, x) + times(xy, y)),
              sums.y + (times(xy, x) + times(yy, y))};
    }
    return sums;
  }
};

// Only the lane that will write the corner reads it, since the output may be the input.
__device__ keypoint read_for_warp(const keypoint& stored) {
  const keypoint corner = lane_index() == 0 ? stored : keypoint{};
  return {__shfl_sync(all_lanes, corner.x, 0), __shfl_sync(all_lanes, corner.y, 0), corner.score};
}

template <class Pixel>
__global__ void __launch_bounds__(corner_warps* warp_size)
    refine_corners_by_warps(const __grid_constant__ corner_refinement job, int blocks_per_frame) {
  extern __shared__ float patches[];
  __shared__ float weights[2 * max_refine_radius + 1];  // lanes would take turns at the argument's
  const corner_window window{job.options.radius};
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  if (block == 0 && threadIdx.x == 0) job.lists.write_state(frame);
  static_assert(corner_window{max_refine_radius}.side() <= corner_warps * warp_size);
  if (static_cast<int>(threadIdx.x) < window.side()) weights[threadIdx.x] = job.weights[threadIdx.x];
  __syncthreads();  // the weights are in before anyone sums

  const window_summer<Pixel> sums_at{job, weights, patches + warp_index() * window.patch_cells(), frame};
  const std::int64_t count = job.lists.count(frame);
  for (std::int64_t index = block * corner_warps + warp_index(); index < count;
       index += blocks_per_frame * corner_warps) {
    const keypoint corner = refined_corner(job, read_for_warp(job.lists.input.frame(frame)[index]), sums_at);
    if (lane_index() == 0) job.lists.output.frame(frame)[index] = corner;
  }
}

__global__ void __launch_bounds__(peak_threads)
    refine_peaks_by_threads(peak_refinement job, int blocks_per_frame) {
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  if (block == 0 && threadIdx.x == 0) job.lists.write_state(frame);
  const std::int64_t count = job.lists.count(frame);
  for (std::int64_t index = block * peak_threads + threadIdx.x; index < count;
       index += blocks_per_frame * peak_threads) {
    job.lists.output.frame(frame)[index] =
        refined_peak(job.scores, frame, job.lists.input.frame(frame)[index]);
  }
}

}  // namespace

void refine_corners_on_gpu(const call& call, const corner_refinement& job) {
  const int blocks = looping_blocks_per_frame(call, divide_up(job.lists.most(), corner_warps),
                                              job.image.batch, corner_blocks_per_multiprocessor);
  launch(call,
         job.image.item_size == 1 ? refine_corners_by_warps<std::uint8_t>
                                  : refine_corners_by_warps<std::uint16_t>,
         {.blocks = std::int64_t{blocks} * job.image.batch,
          .threads = corner_warps * warp_size,
          .shared_bytes = sizeof(float) * corner_warps * corner_window{job.options.radius}.patch_cells()},
         job, blocks);
}

void refine_peaks_on_gpu(const call& call, const peak_refinement& job) {
  const int batch = job.scores.samples.batch;
  const int blocks = looping_blocks_per_frame(call, divide_up(job.lists.most(), peak_threads), batch,
                                              peak_blocks_per_multiprocessor);
  launch(call, refine_peaks_by_threads, {std::int64_t{blocks} * batch, peak_threads}, job, blocks);
}

}  // namespace muster::detail
