// Circles on a GPU, after Canny's kernels and before the ranking's: one kernel gathers the edge points, one
// votes, and one examines the candidates, first to claim and again to judge.

#include <cstdint>

#include "core/spacing.cuh"
#include "hough_circles/block_team.cuh"
#include "hough_circles/examiner.hpp"
#include "hough_circles/vote_tile.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {
namespace {

constexpr int gather_warps = 4;

// A warp takes a square. Each lane queues the edge pixels of one row, and then all share the queue.
template <class Pixel>
__global__ void __launch_bounds__(gather_warps* warp_size)
    gather_points(image_view<const Pixel> image, circle_stages stages, int blocks_per_frame) {
  __shared__ std::uint16_t queues[gather_warps][square_pixels];
  std::uint16_t* const queue = queues[warp_index()];
  const auto [frame, part] = place_of(blockIdx.x, blocks_per_frame);
  const int number = part * gather_warps + warp_index();
  if (number >= stages.squares.per_frame()) return;
  if (number == 0 && lane_index() == 0) stages.empty_lists(frame);
  const auto [row, column] = place_of(number, stages.squares.across);
  const int left = column * square_side;
  const int top = row * square_side;

  unsigned bits = top + lane_index() < image.height()
                      ? edge_bits(stages.edges.row(top + lane_index(), frame) + left, image.width() - left)
                      : 0;
  int end = running_sum(__popc(bits), lane_index());
  const int count = __shfl_sync(all_lanes, end, warp_size - 1);
  for (; bits != 0; bits &= bits - 1)
    queue[--end] = static_cast<std::uint16_t>(lane_index() * square_side + __ffs(static_cast<int>(bits)) - 1);
  __syncwarp();  // the queue is full before anyone takes from it

  const std::int64_t square = stages.squares.index(column, row, frame);
  if (lane_index() == 0) stages.squares.counts[square] = count;
  for (int index = lane_index(); index < count; index += warp_size) {
    const int x = queue[index] % square_side;
    const int y = queue[index] / square_side;
    stages.squares.points[square * stages.squares.room + index] =
        point_at(x, y, [&, frame = frame](int dx, int dy) {
          return image(min(max(left + x + dx, 0), image.width() - 1),
                       min(max(top + y + dy, 0), image.height() - 1), frame);
        });
    stages.claims[square * stages.squares.room + index] = 0;
  }
}

__global__ void __launch_bounds__(vote_tile::threads_per_block,
                                  blocks_to_fill(threads_at_40_registers, vote_tile::threads_per_block))
    find_candidates(circle_stages stages, const __grid_constant__ radius_levels levels,
                    const __grid_constant__ level_tiles tiles) {
  __shared__ vote_tile votes;
  const auto [frame, number] = place_of(blockIdx.x, tiles.count());
  const cell_tile tile = tiles.tile(levels, frame, number);
  const radius_level level = levels.level[tile.level];
  votes.clear();
  __syncthreads();  // the cells are zero before anyone votes
  const bool has_votes = votes.cast_votes(stages.squares, level, tile);
  if (__syncthreads_or(has_votes ? 1 : 0) == 0) return;  // every vote is in before anyone sums
  const unsigned busy = votes.sum_boxes(level.min_votes);
  __syncthreads();  // every box is in before anyone compares
  votes.report(busy, level.min_votes, tile, stages.candidates.frame(frame));
}

// One launch takes the radii from `low` up to `high`, with teams of a size that suits them.
struct radius_class {
  float low;
  float high;
  int warps;

  [[nodiscard]] __device__ bool has(float radius) const { return radius >= low && radius < high; }
};

// The second turn also judges the listed circles. Half as many warps with no spilt registers are faster.
__global__ void __launch_bounds__(most_team_warps* warp_size, 1)
    examine_candidates(const __grid_constant__ circle_stages stages,
                       const __grid_constant__ circle_rules rules,
                       const __grid_constant__ radius_levels levels, radius_class radii, examination turn,
                       int blocks_per_frame) {
  extern __shared__ warp_space spaces[];
  const auto [frame, part] = place_of(blockIdx.x, blocks_per_frame);
  block_team team{stages, frame, spaces};
  if (turn == examination::second) {
    const list_view<claimant> claimants = stages.claimants.frame(frame);
    for (std::int64_t index = part; index < claimants.stored(); index += blocks_per_frame) {
      const claimant entry = claimants[index];
      if (radii.has(entry.shape.radius)) judge(team, rules, entry, stages.found.frame(frame));
    }
    if (claimants.whole()) return;
  }
  const list_view<centre_candidate> candidates = stages.candidates.frame(frame);
  for (std::int64_t index = part; index < candidates.stored(); index += blocks_per_frame) {
    const centre_candidate candidate = candidates[index];
    const bool is_done =
        turn == examination::second && candidate.first_unlisted == centre_candidate::all_listed;
    if (is_done || !radii.has(levels.level[candidate.level].radius)) continue;
    const int first_unlisted = examine(team, rules, levels, stages, frame, candidate, turn);
    if (threadIdx.x == 0) candidates[index].first_unlisted = static_cast<std::uint16_t>(first_unlisted);
  }
}

void examine_all(const call& call, const circles_job& job, examination turn) {
  constexpr float large_radius = 80;
  constexpr radius_class classes[] = {{0, large_radius, 4},
                                      {large_radius, 2 * max_circle_radius, most_team_warps}};
  // Several waves of blocks, since candidates differ in cost.
  constexpr int warps_per_multiprocessor = 128;
  for (const radius_class& radii : classes) {
    if (job.rules.min_radius - radius_slack >= radii.high || job.rules.max_radius + radius_slack < radii.low)
      continue;
    const int blocks_per_frame = looping_blocks_per_frame(
        call, job.stages.candidates.capacity(), job.circles.batch(), warps_per_multiprocessor / radii.warps);
    launch(call, examine_candidates,
           {std::int64_t{blocks_per_frame} * job.circles.batch(), radii.warps * warp_size,
            radii.warps * sizeof(warp_space) + counters_needed(job.levels) * sizeof(int)},
           job.stages, job.rules, job.levels, radii, turn, blocks_per_frame);
  }
}

template <class Pixel>
void search(const call& call, image_view<const Pixel> image, const circles_job& job) {
  const std::int64_t batch = image.batch();
  const int gather_blocks = divide_up(job.stages.squares.per_frame(), gather_warps);
  launch(call, gather_points<Pixel>, {gather_blocks * batch, gather_warps * warp_size}, image, job.stages,
         gather_blocks);
  const level_tiles tiles{job.levels, vote_tile::columns, vote_tile::rows};
  launch(call, find_candidates, {tiles.count() * batch, vote_tile::threads_per_block}, job.stages, job.levels,
         tiles);
  examine_all(call, job, examination::first);
  examine_all(call, job, examination::second);
  rank_and_space_on_gpu(call, job.order, job.stages.found, job.spacing, circle_of_key{}, job.circles);
}

}  // namespace

void circles_on_gpu(const call& call, image_view<const std::uint8_t> image, const circles_job& job) {
  search(call, image, job);
}

void circles_on_gpu(const call& call, image_view<const std::uint16_t> image, const circles_job& job) {
  search(call, image, job);
}

}  // namespace muster::detail
