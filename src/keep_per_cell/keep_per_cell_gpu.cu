// keep_per_cell on a GPU. The ranking sorts the keypoints by cell. One is then kept unless the one `count`
// places before it shares its cell, and select's scatter lists those.

#include "core/ranking.cuh"
#include "keep_per_cell/keep_per_cell_paths.hpp"
#include "select/scatter.cuh"

namespace muster::detail {
namespace {

constexpr int threads = 256;
using shape = scatter_shape<1, threads_at_48_registers>;

struct cell_scratch {
  list_view<cell_key> keys;  // with the input's states
  list_view<keypoint> sorted;
  ranking<cell_key> order;
};

struct slot {
  std::int64_t index;
  int frame;
};

// A thread for each slot of each frame's list, and then up to the end of a block.
__device__ slot own_slot(int blocks_per_frame) {
  const auto [frame, block] = place_of(blockIdx.x, blocks_per_frame);
  return {std::int64_t{block} * threads + threadIdx.x, frame};
}

__global__ void __launch_bounds__(threads)
    make_cell_keys(cell_job job, list_view<cell_key> keys, int blocks_per_frame) {
  let_next_kernel_start();
  const auto [index, frame] = own_slot(blocks_per_frame);
  const list_view<const keypoint> input = job.input.frame(frame);
  if (index < input.stored()) keys.frame(frame)[index] = job.grid.key_of(input[index]);
}

__global__ void __launch_bounds__(threads) mark_best_of_cells(cell_job job, list_view<const keypoint> sorted,
                                                              mark_plane marks, int blocks_per_frame) {
  marks.prepare_scatter();
  const auto [index, frame] = own_slot(blocks_per_frame);
  const list_view<const keypoint> items = sorted.frame(frame);
  const bool is_kept =
      index < items.stored() &&
      (index < job.count ||
       !job.grid.key_of(items[index]).shares_cell(job.grid.key_of(items[index - job.count])));
  const unsigned word = lanes_where(is_kept);
  if (lane_index() == 0) marks.frame<std::uint32_t>(frame)[index / warp_size] = word;
}

struct emit_sorted {
  list_view<const keypoint> sorted;

  __device__ keypoint operator()(int frame, std::int64_t position) const {
    return sorted.frame(frame)[position];
  }
};

}  // namespace

void keep_per_cell_on_gpu(call& call, const cell_job& job) {
  const std::int64_t capacity = job.input.capacity();
  const int batch = job.input.batch();
  const auto blocks_per_frame = static_cast<int>(std::max<std::int64_t>(divide_up(capacity, threads), 1));
  const cell_scratch scratch = plan_scratch(call, [&](scratch_plan& plan) {
    return cell_scratch{
        {plan.take<cell_key>(capacity * batch), job.input.raw().states, memory_kind::device, capacity, batch},
        {plan.take<keypoint>(capacity * batch), plan.take<list_state>(batch), memory_kind::device, capacity,
         batch},
        plan_ranking<cell_key>(call, plan,
                               {.key_capacity = capacity, .output_capacity = capacity, .batch = batch})};
  });
  const mark_plane marks = shape::reserve(call, std::int64_t{blocks_per_frame} * threads, batch);

  const launch_shape slots{std::int64_t{blocks_per_frame} * batch, threads};
  launch(call, make_cell_keys, slots, job, scratch.keys, blocks_per_frame);
  rank_on_gpu(call, scratch.order, scratch.keys, keypoint_maker{}, scratch.sorted);
  launch(call, mark_best_of_cells, slots, job, scratch.sorted, marks, blocks_per_frame);
  scatter<shape>(call, marks, emit_sorted{scratch.sorted}, job.kept, {job.input.states(), capacity});
}

}  // namespace muster::detail
