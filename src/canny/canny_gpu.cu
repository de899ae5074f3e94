// Canny in three kernels. The first marks the weak and strong ridges, two bits a pixel. The second follows
// them within each tile, writes the edges that it is sure of, and records in one forest which pixels on the
// tiles' seams are connected. The third adds the weak runs that this forest connects with an edge.

#include <algorithm>
#include <cstdint>

#include "canny/ridge_strip.cuh"
#include "canny/thin_gpu.cuh"
#include "canny/tile_forest.cuh"
#include "canny/write_tile.cuh"

namespace muster::detail {
namespace {

// A tile's time is mostly waiting, so Hopper holds all that it can: a 4K frame's in one wave.
#if __CUDA_ARCH__ == 900
constexpr int resident_tiles = 2048 / tile_threads;
#else
constexpr int resident_tiles = blocks_to_fill(threads_at_40_registers, tile_threads);
#endif

struct strip_layout {
  int rows;
  int across;
  int per_frame;
};

// A block is one warp, so that the compiler knows its loops to be uniform.
template <class Lanes>
__global__ void __launch_bounds__(warp_size)
    mark_ridges(image_view<const typename Lanes::pixel> image, Lanes lanes, tiled_frames frames,
                strip_layout strips) {
  make_roots(frames.parents, frames.tiles() * nodes_per_tile,
             std::int64_t{blockIdx.x} * warp_size + threadIdx.x, std::int64_t{gridDim.x} * warp_size);
  const auto [frame, strip] = place_of(blockIdx.x, strips.per_frame);
  const auto [row, column] = place_of(strip, strips.across);
  mark_strip(image, lanes, frames, {column * strip_width, row * strips.rows}, strips.rows, frame);
  let_next_kernel_start();  // any sooner is slower
}

__global__ void __launch_bounds__(tile_threads, resident_tiles)
    trace_tiles(tiled_frames frames, const __grid_constant__ edge_output output) {
  __shared__ tile_rows rows;
  __shared__ tile_forest nodes;
  const tile_place tile = frames.place_of_tile(blockIdx.x);
  const auto thread = static_cast<int>(threadIdx.x);
  nodes.clear();
  wait_for_previous_kernel();
  if (warp_index() == 0) rows.load(frames, tile);
  __syncthreads();  // the rows are in, and every node is a root, before any union

  tile_writer{output, tile}.write(rows);
  const int posts[] = {thread, tile_threads + thread};
  const strength grades[] = {strength_of_post(frames, tile, posts[0]),
                             strength_of_post(frames, tile, posts[1])};
  nodes.join_post(rows, posts[0], grades[0]);
  nodes.join_post(rows, posts[1], grades[1]);
  const int runs = rows.run_count();
  pending_run* pending = frames.pending_of(blockIdx.x);
  for (int number = thread; number - lane_index() < runs; number += tile_threads) {
    const weak_run run = rows.run(number);
    if (number < runs) pending[number] = run.as_pending();
    nodes.join_run(rows, number, run);
  }
  __syncthreads();  // every union is made before anyone looks for a root

  let_next_kernel_start();
  frames.forest_of(tile.frame)
      .unite_in_step(
          {nodes.news_of_post(frames, tile, posts[0]), nodes.news_of_post(frames, tile, posts[1])});
  if (thread == 0) frames.pending_counts[blockIdx.x] = runs;
  for (int number = thread; number < runs; number += tile_threads) nodes.settle_run(number, pending[number]);
}

__global__ void __launch_bounds__(tile_threads, resident_tiles)
    add_pending_runs(tiled_frames frames, edge_output output) {
  const tile_place tile = frames.place_of_tile(blockIdx.x);
  const auto is_edge = [&](pending_run run) {
    return run.post == pending_run::certain ||
           frames.forest_of(tile.frame).root_of(frames.node_of(tile, run.post)) == edge_node;
  };
  wait_for_previous_kernel();
  const int runs = frames.pending_counts[blockIdx.x];
  for (auto number = static_cast<int>(threadIdx.x); number - lane_index() < runs; number += tile_threads) {
    const pending_run run = number < runs ? frames.pending_of(blockIdx.x)[number] : pending_run{};
    write_runs(output, tile, run.length > 0 && is_edge(run) ? run : pending_run{});
  }
}

// A strip reads four rows that aren't its own, so strips are as tall as they can be and still fill the GPU.
template <class Lanes, class Pixel>
void launch_mark_ridges(const call& call, const canny_job<Pixel>& job, const tiled_frames& frames) {
  constexpr std::int64_t fewest_rows = 4;
  constexpr std::int64_t most_rows = 64;
  const int across = divide_up(frames.across * tile_width, strip_width);
  const std::int64_t all_rows = std::int64_t{across} * job.image.height() * job.image.batch();
  const std::int64_t pairs = divide_up(all_rows, 2 * Lanes::resident_warps * call.gpu().multiprocessors);
  const auto rows = static_cast<int>(std::clamp(2 * pairs, fewest_rows, most_rows));
  const strip_layout strips{rows, across, across * divide_up(job.image.height(), rows)};
  launch(call, mark_ridges<Lanes>, {std::int64_t{strips.per_frame} * job.image.batch(), warp_size}, job.image,
         Lanes{job.rule}, frames, strips);
}

bool suits_tiles(extent size) {
  constexpr std::int64_t most_scratch_per_pixel = 6;
  scratch_plan measured;
  tiled_frames::lay_out(measured, size);
  return measured.bytes() <= most_scratch_per_pixel * size.width * size.height * size.batch;
}

template <class L1Lanes, class Pixel>
void find_edges(call& call, const canny_job<Pixel>& job) {
  if (!suits_tiles(job.image.extent())) {
    trace_thin_frames_on_gpu(call, job);
    return;
  }
  const tiled_frames frames =
      plan_scratch(call, [&](scratch_plan& plan) { return tiled_frames::lay_out(plan, job.image.extent()); });
  if (job.rule.norm == gradient_norm::l1) {
    launch_mark_ridges<L1Lanes>(call, job, frames);
  } else {
    launch_mark_ridges<integer_lanes<Pixel, gradient_norm::l2>>(call, job, frames);
  }
  const launch_shape tiles{.blocks = frames.tiles(), .threads = tile_threads, .starts_early = true};
  launch(call, trace_tiles, tiles, frames, job.output);
  launch(call, add_pending_runs, tiles, frames, job.output);
}

}  // namespace

void canny_on_gpu(call& call, const canny_job<std::uint8_t>& job) { find_edges<half_lanes>(call, job); }

void canny_on_gpu(call& call, const canny_job<std::uint16_t>& job) {
  find_edges<integer_lanes<std::uint16_t, gradient_norm::l1>>(call, job);
}

}  // namespace muster::detail
