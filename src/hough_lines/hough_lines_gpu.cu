// Lines in five kernels, each of which starts before the last has ended: prepare, gather the voters by tile,
// vote, list the peaks, and rank them. A count or a minimum distance adds two more.

#include <algorithm>
#include <type_traits>

#include "core/spacing.cuh"
#include "hough_lines/lines_scratch.hpp"
#include "hough_lines/vote_plan.cuh"
#include "muster/append.cuh"

namespace muster::detail {
namespace {

constexpr int cell_threads = 256;
constexpr int cells_per_thread = 8;
constexpr int cells_per_block = cell_threads * cells_per_thread;

// Makes the table, and zeroes all that the later kernels add to.
__global__ void __launch_bounds__(cell_threads)
    prepare(angle_walk walk, angle_entry* table, compact_votes votes, point_tiles tiles, list_state* states) {
  let_next_kernel_start();
  const std::int64_t thread = std::int64_t{blockIdx.x} * cell_threads + threadIdx.x;
  const auto zero = [&](auto* items, std::int64_t frame_items) {
    for (std::int64_t index = thread; index < frame_items * tiles.image.batch;
         index += std::int64_t{gridDim.x} * cell_threads) {
      items[index] = {};
    }
  };
  zero(reinterpret_cast<uint4*>(votes.cells), votes.frame_cells() * sizeof(std::uint32_t) / sizeof(uint4));
  zero(tiles.counts, tiles.per_frame);
  zero(states, 1);
  if (thread < votes.angles) {
    walk.advance(static_cast<int>(thread));
    table[thread] = walk.entry();
  }
}

// A block's share of an accumulator: some cells of one row.
struct row_part {
  int frame;
  int angle;
  int first_cell;  // the thread's own; its others are cell_threads apart

  __device__ static row_part of_block(int angles, int row_length) {
    const block_place in_row = place_of(blockIdx.x, divide_up(row_length, cells_per_block));
    const block_place row = place_of(in_row.frame, angles);
    return {row.frame, row.part, in_row.part * cells_per_block + static_cast<int>(threadIdx.x)};
  }

  static launch_shape shape(const line_space& space, int row_length) {
    return {
        .blocks = std::int64_t{divide_up(row_length, cells_per_block)} * space.angles() * space.image().batch,
        .threads = cell_threads,
        .starts_early = true};
  }
};

__global__ void __launch_bounds__(cell_threads)
    add_votes(compact_votes votes, const list_state* states, callers_votes sums) {
  const auto [frame, angle, first_cell] = row_part::of_block(votes.angles, votes.length);
  wait_for_previous_kernel();
  for (int cell = first_cell; cell < smaller(first_cell + cells_per_block, votes.length);
       cell += cell_threads)
    votes.add_to(sums, frame, angle, cell);
  if (first_cell == 0) sums.incomplete(frame, angle) |= states[frame].incomplete;
}

template <class Votes>
__global__ void __launch_bounds__(cell_threads)
    list_peaks(Votes votes, line_space space, std::uint64_t threshold, list_view<peak> all_peaks) {
  let_next_kernel_start();
  const auto [frame, angle, first_cell] = row_part::of_block(space.angles(), votes.row_length());
  const list_view<peak> peaks = all_peaks.frame(frame);
  const auto* row = votes.row(frame, angle);
  wait_for_previous_kernel();

  // With no branch between them, the loads are all in flight together.
  unsigned above = 0;
#pragma unroll
  for (int turn = 0; turn < cells_per_thread; ++turn) {
    const int cell = first_cell + turn * cell_threads;
    if (cell < votes.row_length() && row[cell] > threshold) above |= 1U << turn;
  }
  const int first_bin = votes.first_bin(angle);
  const auto candidate_of = [&, first = first_cell, own_angle = angle](unsigned turns) {
    const int cell = first + lowest_bit(turns) * cell_threads;
    return peak{row[cell], own_angle, first_bin + cell};
  };
  unsigned found = 0;
  for (; above != 0; above &= above - 1) {
    if (is_peak(votes, space, frame, candidate_of(above))) found |= above & -above;
  }
  // A low threshold leaves a peak in every tenth cell, and an atomic for each would take longer than the
  // rest.
  for (std::int64_t slot = reserve_for_block(peaks.states(), __popc(found)); found != 0; found &= found - 1)
    peaks[slot++] = candidate_of(found);
  if constexpr (std::is_same_v<Votes, callers_votes>) {
    if (first_cell == 0 && votes.incomplete(frame, angle) != 0) mark_incomplete(*peaks.states());
  }
}

template <class Votes>
void find_lines(const call& call, const line_space& space, const Votes& votes, const wanted_lines& wanted,
                const lines_scratch& scratch) {
  launch(call, list_peaks<Votes>, row_part::shape(space, votes.row_length()), votes, space, wanted.threshold,
         scratch.peaks);
  rank_and_space_on_gpu(call, scratch.order, scratch.peaks, scratch.geometry, make_line{space},
                        wanted.output);
}

void gather(const call& call, const voters& input, const point_tiles& tiles, const lines_scratch& scratch) {
  const extent size = tiles.image;
  const auto shape = [&](int blocks_per_frame) {
    return launch_shape{.blocks = std::int64_t{blocks_per_frame} * size.batch,
                        .threads = gather_threads,
                        .starts_early = true};
  };
  if (input.listed) {
    const int blocks = looping_blocks_per_frame(call, divide_up(input.points.capacity(), gather_threads),
                                                size.batch, threads_at_40_registers / gather_threads);
    launch(call, gather_listed, shape(blocks), input, tiles, scratch.votes, scratch.peaks.states(), blocks);
  } else {
    const int across = divide_up(size.width, patch_width);
    const int blocks = divide_up(across * divide_up(size.height, patch_height), gather_warps);
    const chunk_stream edges{region_of(input.edges)};
    const chunk_stream mask{region_of(input.mask)};
    const bool plain = edges.is_plain() && size.width % chunk_bytes == 0 && !mask.exists();
    launch(call, plain ? gather_pixels<true> : gather_pixels<false>, shape(blocks), edges, mask, tiles,
           scratch.votes, across, blocks);
  }
}

}  // namespace

void hough_lines_on_gpu(call& call, const lines_job& job) {
  const line_space& space = job.space;
  const int batch = space.image().batch;
  const auto [scratch, voting] = plan_scratch(call, [&](scratch_plan& plan) {
    return std::pair{lines_scratch::reserve(call, plan, job), plan_votes(call, plan, job)};
  });

  if (!job.lines && !job.accumulate) zero_counts(call, job.counts);

  constexpr int clearing_blocks_per_multiprocessor = 2;
  const int clearing_blocks =
      looping_blocks_per_frame(call, divide_up(scratch.votes.frame_cells() * batch + batch, cells_per_block),
                               1, clearing_blocks_per_multiprocessor);
  launch(call, prepare, {std::max(clearing_blocks, divide_up(space.angles(), cell_threads)), cell_threads},
         angle_walk{space}, scratch.table, scratch.votes, voting.tiles, scratch.peaks.states());
  if (job.input) {
    gather(call, *job.input, voting.tiles, scratch);
    launch(call, vote_by_tiles,
           {.blocks = std::int64_t{voting.shape.blocks_per_frame} * batch,
            .threads = tile_vote_threads,
            .shared_bytes = static_cast<std::size_t>(voting.shape.rows) * window_row_bytes,
            .starts_early = true},
           voting.tiles, scratch.votes, voting.shape);
  }

  if (!job.lines) {
    launch(call, add_votes, row_part::shape(space, scratch.votes.length), scratch.votes,
           scratch.peaks.states(), callers_votes{job.counts});
  } else if (job.input) {
    find_lines(call, space, scratch.votes, *job.lines, scratch);
  } else {
    find_lines(call, space, callers_votes{job.counts}, *job.lines, scratch);
  }
}

}  // namespace muster::detail
