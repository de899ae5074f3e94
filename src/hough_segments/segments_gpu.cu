// The search on a GPU: a kernel for each phase, in which a warp takes a tile, a window, a seed or a
// candidate.

#include <cstdint>

#include "core/spacing.cuh"
#include "hough_segments/candidates.hpp"
#include "hough_segments/segments_paths.hpp"
#include "muster/detail/chunks.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail::segments {
namespace {

constexpr int block_warps = 4;
constexpr int block_size = block_warps * warp_size;
constexpr int follow_threads = threads_at_64_registers;

__device__ std::uint64_t warp_in_grid() { return std::uint64_t{blockIdx.x} * block_warps + warp_index(); }
__device__ std::uint64_t warps_in_grid() { return std::uint64_t{gridDim.x} * block_warps; }

// The nonzero bytes among 32 from `position` on.
__device__ bits nonzero_bits(const chunk_stream& bytes, int frame, std::int64_t position) {
  chunk halves[2];
  bytes.load<false>(frame, position, chunk_bytes, halves);
  return halves[0].nonzero_bytes() | halves[1].nonzero_bytes() << chunk_bytes;
}

// Each lane gives a row of a tile, and gets a column.
__device__ bits transposed(bits row) {
  bits left = 0xFFFF;
#pragma unroll
  for (int side = warp_size / 2; side > 0; side /= 2, left ^= left << side) {
    const bits other = __shfl_xor_sync(all_lanes, row, side);
    row = (lane_index() & side) == 0 ? (row & left) | (other & left) << side
                                     : (row & ~left) | (other & ~left) >> side;
  }
  return row;
}

__device__ void zero_claims(std::uint64_t* claims) {
#pragma unroll
  for (int first = 0; first < workspace::claims_per_tile / 2; first += warp_size)
    reinterpret_cast<uint4*>(claims)[first + lane_index()] = {};
}

__global__ void __launch_bounds__(block_size)
    pack_edges(workspace work, chunk_stream edges, chunk_stream mask, int blocks_per_frame) {
  let_next_kernel_start();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  if (block == 0 && threadIdx.x == 0) {
    work.keys.states()[frame] = {};
    if (frame == 0) *work.lengths = {};
  }
  const auto [down, across] = place_of(block * block_warps + warp_index(), work.tiles_across);
  if (down >= work.tiles_down) return;

  const int x = across * warp_size;
  const int y = down * warp_size + lane_index();
  const std::int64_t position = std::int64_t{y} * work.size.width + x;
  bits row =
      nonzero_bits(edges, frame, position) & bits_through(smaller(work.size.width - x, lane_count) - 1);
  if (mask.exists()) row &= nonzero_bits(mask, frame, position);
  work.plane(frame, false).at(y, across) = row;
  work.plane(frame, true).at(x + lane_index(), down) = transposed(row);
  if (lanes_where(row != 0) != 0) zero_claims(work.claims_of_tile(frame, across, down));
}

__global__ void __launch_bounds__(block_size) vote_in_windows(workspace work, int blocks_per_frame) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  const int window = block * block_warps + warp_index();
  if (window < work.windows()) find_seeds(work, frame, window);
}

// Seeds differ a hundredfold in their work, so after its first a warp takes whichever is next.
__device__ std::uint64_t take_seed(const workspace& work) {
  unsigned long long taken = 0;
  // The atomic only hands out distinct numbers.
  if (lane_index() == 0)
    taken = atomicAdd(reinterpret_cast<unsigned long long*>(&work.lengths->seeds_taken), 1);
  return warps_in_grid() + __shfl_sync(all_lanes, taken, 0);
}

__global__ void __launch_bounds__(block_size, blocks_to_fill(follow_threads, block_size))
    follow_seeds(workspace work) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const std::uint64_t seeds = work.lengths->seeds;
  for (std::uint64_t index = warp_in_grid(); index < seeds; index = take_seed(work))
    propose_candidate(work, seed{work.seeds[index]});
}

__global__ void __launch_bounds__(block_size) judge_candidates(workspace work) {
  let_next_kernel_start();
  wait_for_previous_kernel();
  const std::uint64_t candidates = work.lengths->candidates;
  for (std::uint64_t index = warp_in_grid(); index < candidates; index += warps_in_grid())
    judge_candidate(work, candidate{work.candidates[index]});
}

}  // namespace

void search_on_gpu(const call& call, const search_job& job) {
  const workspace& work = job.work;
  const std::int64_t batch = work.size.batch;
  const int tile_blocks = divide_up(work.tiles(), block_warps);
  const int window_blocks = divide_up(work.windows(), block_warps);
  const launch_shape looping{
      .blocks = looping_blocks_per_frame(call, window_blocks * batch, 1, follow_threads / block_size),
      .threads = block_size,
      .starts_early = true};
  launch(call, pack_edges, {tile_blocks * batch, block_size}, work, chunk_stream{region_of(job.edges)},
         chunk_stream{region_of(job.mask)}, tile_blocks);
  launch(call, vote_in_windows,
         {.blocks = window_blocks * batch, .threads = block_size, .starts_early = true}, work, window_blocks);
  launch(call, follow_seeds, looping, work);
  launch(call, judge_candidates, looping, work);
  rank_and_space_on_gpu(call, job.order, work.keys, job.geometry, make_segment{}, job.output);
}

}  // namespace muster::detail::segments
