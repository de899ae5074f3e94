// CLAHE in three kernels: count each tile, turn its counts into a table, and blend.

#include <algorithm>
#include <bit>

#include "clahe/frame_tables.cuh"
#include "clahe/tile_counter.cuh"
#include "histogram/bin_scan.cuh"

namespace muster::detail {
namespace {

constexpr int most_count_threads = 1024;

template <class Pixel>
__global__ void __launch_bounds__(most_count_threads)
    count_tiles(const __grid_constant__ clahe_job<Pixel> job, tile_plan plan) {
  extern __shared__ uint4 counter_quads[];
  let_next_kernel_start();
  const tile_counter<Pixel> counter{job, plan, reinterpret_cast<std::uint32_t*>(counter_quads)};
  counter.clear(plan);
  __syncthreads();  // the counters are zero before anyone counts
  counter.count();
  __syncthreads();  // all counts are in before anyone merges
  counter.merge();
}

template <class Pixel>
__global__ void __launch_bounds__(most_scan_threads) fill_tile_tables(clahe_job<Pixel> job, int parts) {
  constexpr int levels = level_count<Pixel>;
  __shared__ scan_storage<std::uint32_t> area_sums;
  __shared__ scan_storage<std::uint32_t> kept_sums;
  let_next_kernel_start();
  wait_for_previous_kernel();  // it wrote the counts
  const int number = place_of(blockIdx.x, parts).frame;
  const std::uint32_t* counts = job.counts + std::int64_t{number} * levels;
  const block_place place = place_of(number, job.tiles());
  const frame_tables<Pixel> tables{job, place.frame};
  const point tile{place.part % job.across.tiles, place.part / job.across.tiles};

  std::uint32_t area = job.tile_area();
  if (job.mask.data() != nullptr) {
    const bin_scan admitted{levels, 1, area_sums, [=](int level) { return counts[level]; }};
    area = admitted.total();
  }
  const std::uint32_t limit = clipped_count<Pixel>(job.clip_limit, area);
  const bin_scan scan{levels, parts, kept_sums, [=](int level) { return smaller(counts[level], limit); }};
  const tile_rule<Pixel> rule{larger<std::uint32_t>(area, 1), scan.total()};
  scan.for_each([&](int level, std::uint32_t /*before*/, std::uint32_t through) {
    tables.write(tile, level,
                 area == 0 ? static_cast<Pixel>(level) : rule.entry(through + rule.given_through(level)));
  });
}

// A warp takes 32 neighbours at a time, whose levels are likely to be near each other in the tables. A thread
// has several rows and columns, so that each one's weight serves several pixels.
constexpr int blend_warps = 4;
constexpr int columns_per_thread = 4;
constexpr int rows_per_thread = 8;
constexpr int blend_width = columns_per_thread * warp_size;
constexpr int blend_height = rows_per_thread * blend_warps;

// entry × weight, for an entry that has first_whole_float added. The second product is exact, so this rounds
// once, as the plain product does, and needs no conversion.
__device__ float weighted(float raised_entry, float weight) {
  return fmaf(raised_entry, weight, times(-first_whole_float, weight));
}

template <class Pixel>
__device__ Pixel blend(const raised_entries& entries, float across, float down) {
  const float upper = weighted(entries.upper_left, 1 - across) + weighted(entries.upper_right, across);
  const float lower = weighted(entries.lower_left, 1 - across) + weighted(entries.lower_right, across);
  return nearest_level<Pixel>(times(upper, 1 - down) + times(lower, down));
}

template <class Pixel>
__device__ void blend_own_pixels(const clahe_job<Pixel>& job, int left, int top, int frame) {
  const frame_tables<Pixel> tables{job, frame};
  const auto has = [&](int column, int row) {
    return left + column * warp_size < job.image.width() && top + row < job.image.height();
  };
  // The output may be the image, so the compiler can't move a load ahead of a store by itself.
  std::uint32_t pixels[rows_per_thread][columns_per_thread];
  const auto* input = reinterpret_cast<const std::byte*>(job.image.row(top, frame) + left);
#pragma unroll
  for (int row = 0; row < rows_per_thread; ++row, input += job.image.row_stride()) {
#pragma unroll
    for (int column = 0; column < columns_per_thread; ++column)
      pixels[row][column] = has(column, row) ? reinterpret_cast<const Pixel*>(input)[column * warp_size] : 0;
  }

  tile_pair columns[columns_per_thread];
#pragma unroll
  for (int column = 0; column < columns_per_thread; ++column)
    columns[column] = job.across.around(left + column * warp_size);
#pragma unroll
  for (int row = 0; row < rows_per_thread; ++row) {
    const tile_pair rows = job.down.around(top + row);
#pragma unroll
    for (int column = 0; column < columns_per_thread; ++column) {
      pixels[row][column] = blend<Pixel>(tables.read(columns[column], rows, pixels[row][column]),
                                         columns[column].weight, rows.weight);
    }
  }

  auto* output = reinterpret_cast<std::byte*>(job.output.row(top, frame) + left);
#pragma unroll
  for (int row = 0; row < rows_per_thread; ++row, output += job.output.row_stride()) {
#pragma unroll
    for (int column = 0; column < columns_per_thread; ++column) {
      if (has(column, row))
        reinterpret_cast<Pixel*>(output)[column * warp_size] = static_cast<Pixel>(pixels[row][column]);
    }
  }
}

template <class Pixel>
__global__ void __launch_bounds__(blend_warps* warp_size)
    blend_tiles(const __grid_constant__ clahe_job<Pixel> job, int blocks_across, int blocks_down) {
  const auto [block_row, block_x] = place_of(blockIdx.x, blocks_across);
  const auto [frame, block_y] = place_of(block_row, blocks_down);
  const int left = block_x * blend_width + lane_index();
  const int top = block_y * blend_height + warp_index() * rows_per_thread;
  wait_for_previous_kernel();  // it wrote the tables
  blend_own_pixels(job, left, top, frame);
}

template <class Pixel>
void count(const call& call, const clahe_job<Pixel>& job, int tiles) {
  constexpr int levels = level_count<Pixel>;
  constexpr int counter_bytes = tile_counter<Pixel>::copies * sizeof(std::uint32_t);
  constexpr std::int64_t least_bytes_per_block = most_count_threads * chunk_bytes;
  const auto room = static_cast<unsigned>(call.gpu().shared_bytes_per_block / counter_bytes) - 1;
  const int slice_levels = std::min(static_cast<int>(std::bit_floor(room)), levels);
  const int slices = levels / slice_levels;

  const std::int64_t bytes = std::int64_t{job.tile_area()} * sizeof(Pixel);
  const std::int64_t wave = call.gpu().multiprocessors * (sizeof(Pixel) == 1 ? 2 : 1);
  const auto parts = static_cast<int>(
      std::max<std::int64_t>(std::min({wave / (tiles * slices), divide_up(bytes, least_bytes_per_block),
                                       std::int64_t{job.down.length}}),
                             1));
  const tile_plan plan{parts, slices, slice_levels};
  const bool is_small = sizeof(Pixel) == 1 && bytes < least_bytes_per_block;

  call.zero(job.counts, std::size_t{sizeof(std::uint32_t)} * levels * tiles);
  launch(call, count_tiles<Pixel>,
         {std::int64_t{tiles} * slices * parts, is_small ? level_count<std::uint8_t> : most_count_threads,
          plan.counter_quads(tile_counter<Pixel>::copies) * sizeof(uint4)},
         job, plan);
}

template <class Pixel>
void clahe(const call& call, const clahe_job<Pixel>& job) {
  const int tiles = job.image.batch() * job.tiles();
  count(call, job, tiles);
  const int parts = scan_parts(call, tiles, level_count<Pixel>);
  launch(call, fill_tile_tables<Pixel>, scan_shape(tiles, level_count<Pixel>, parts), job, parts);
  const int across = divide_up(job.image.width(), blend_width);
  const int down = divide_up(job.image.height(), blend_height);
  launch(call, blend_tiles<Pixel>,
         {.blocks = std::int64_t{across} * down * job.image.batch(),
          .threads = blend_warps * warp_size,
          .starts_early = true},
         job, across, down);
}

}  // namespace

void clahe_on_gpu(const call& call, const clahe_job<std::uint8_t>& job) { clahe(call, job); }
void clahe_on_gpu(const call& call, const clahe_job<std::uint16_t>& job) { clahe(call, job); }

}  // namespace muster::detail
