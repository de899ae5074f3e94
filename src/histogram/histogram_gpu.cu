#include <algorithm>
#include <cstdint>

#include "histogram/block_counter.cuh"
#include "histogram/clearing.cuh"
#include "histogram/histogram_paths.hpp"

namespace muster::detail {
namespace {

constexpr int most_threads = 1024;

template <class Bits, class Binner>
__global__ void __launch_bounds__(most_threads)
    count_samples(const __grid_constant__ count_plan plan, const __grid_constant__ Binner binner,
                  clearing output) {
  extern __shared__ uint4 counter_quads[];
  let_next_kernel_start();
  const unsigned ticket = output.take_ticket();
  const block_counter<Bits, Binner> counter{plan, binner, reinterpret_cast<std::uint32_t*>(counter_quads)};
  counter.clear();
  __syncthreads();  // the counters are zero before anyone counts
  if (warp_index() == 0) output.begin(ticket);
  counter.count();
  if (threadIdx.x == blockDim.x - 1) output.wait();
  __syncthreads();  // all counts are in, and the output is zero, before anyone merges
  counter.merge();
}

__global__ void fill_table(edge_rule edges, std::int64_t* first_keys) {
  const unsigned edge = blockIdx.x * blockDim.x + threadIdx.x;
  if (edge <= static_cast<unsigned>(edges.bins)) first_keys[edge] = edges.first_key(static_cast<int>(edge));
}

// Room for 65,536 bins in two slices leaves the rest of an H100's shared memory to cache the loads.
std::uint32_t counters_per_block(const call& call) {
  constexpr int most_bytes = 160 * 1024;
  return static_cast<std::uint32_t>(std::min(call.gpu().shared_bytes_per_block, most_bytes)) /
         sizeof(std::uint32_t);
}

counter_layout sliced_slots(const call& call, const histogram_job& job) {
  constexpr std::uint32_t most_slices = 16;
  counter_layout layout;
  layout.channel_slots =
      job.sample_size == 1 ? byte_values : static_cast<std::uint32_t>(job.counts.row_words());
  layout.slots = layout.channel_slots * job.channels;
  if (const std::uint32_t slices = divide_up(layout.slots, counters_per_block(call) - 1);
      slices <= most_slices) {
    layout.slices = static_cast<int>(slices);
    layout.slice_slots = divide_up(layout.slots, slices);
  }
  return layout;
}

// Copies must be cleared and merged too, so a block with little to count gets fewer.
int copies_for(const call& call, const counter_layout& layout, std::int64_t bytes_per_block) {
  constexpr std::int64_t always_affordable = (byte_values + 1) * warp_size;
  const std::int64_t affordable =
      std::min<std::int64_t>(counters_per_block(call), std::max(bytes_per_block / 4, always_affordable));
  int copies = 1;
  while (copies < warp_size && (layout.slice_slots + std::int64_t{1}) * copies * 2 <= affordable) copies *= 2;
  return copies;
}

// Each warp pays to start and to finish, so a block has only as many as can keep their loads busy.
int threads_for(std::int64_t bytes_per_block) {
  int threads = byte_values;
  while (threads < most_threads && threads * std::int64_t{most_in_flight} * chunk_bytes < bytes_per_block)
    threads *= 2;
  return threads;
}

// As many as fit in every row, wherever it starts.
std::int64_t chunks_per_row(const region& rows, int sample_size) {
  const auto offsets = reinterpret_cast<std::uintptr_t>(rows.data) |
                       static_cast<std::uintptr_t>(rows.height > 1 ? rows.row_stride : 0) |
                       static_cast<std::uintptr_t>(rows.batch > 1 ? rows.frame_stride : 0);
  const int longest_head = offsets % chunk_bytes == 0 ? 0 : chunk_bytes - sample_size;
  return std::max<std::int64_t>(rows.row_bytes() - longest_head, 0) / chunk_bytes;
}

clearing clear_output(const call& call, const histogram_job& job) {
  if (job.accumulate) return {};
  const std::int64_t words = region_of(job.counts).frame_items() * job.counts.batch();
  if (words <= clearing::most_words)
    return {job.counts.data(), static_cast<int>(words), call.gpu().resting_words};
  zero_counts(call, job.counts);
  return {};
}

template <class Bits, class Binner>
void count(const call& call, const histogram_job& job, const Binner& binner) {
  constexpr std::int64_t most_bytes_per_block = std::int64_t{1} << 30;  // so that no 32-bit counter wraps

  counter_layout layout = sliced_slots(call, job);
  const region rows = job.pixels.flattened();
  const std::int64_t bytes = rows.row_bytes() * rows.height;
  const std::int64_t passes = std::int64_t{rows.batch} * layout.slices;
  const int blocks =
      std::max(looping_blocks_per_frame(call, divide_up(bytes, most_threads * chunk_bytes), passes, 1),
               static_cast<int>(divide_up(bytes, most_bytes_per_block)));
  layout.copies = copies_for(call, layout, bytes / blocks);

  const std::int64_t chunks = layout.slice_slots == 0 ? 0 : chunks_per_row(rows, job.sample_size);
  const std::int64_t loose = (rows.row_bytes() - chunks * chunk_bytes) / job.sample_size;
  const count_plan plan{rows,
                        chunks,
                        loose,
                        divider{chunks},
                        divider{loose},
                        divider{job.channels},
                        chunk_stream{region_of(job.mask)},
                        job.counts,
                        layout,
                        blocks};
  launch(call, count_samples<Bits, Binner>,
         {passes * blocks, threads_for(bytes / blocks), layout.counter_quads() * sizeof(uint4)}, plan, binner,
         clear_output(call, job));
}

template <class Binner>
void count_by_size(const call& call, const histogram_job& job, const Binner& binner) {
  if (job.sample_size == 1) {
    count<std::uint8_t>(call, job, binner);
  } else if (job.sample_size == 2) {
    count<std::uint16_t>(call, job, binner);
  } else {
    count<std::uint32_t>(call, job, binner);
  }
}

}  // namespace

void histogram_on_gpu(call& call, const histogram_job& job) {
  if (job.by_integers) {
    count_by_size(call, job, *job.by_integers);
    return;
  }
  constexpr int table_threads = 128;
  auto* first_keys = call.scratch<std::int64_t>(job.edges.bins + 1);
  launch(call, fill_table, {divide_up(job.edges.bins + 1, table_threads), table_threads}, job.edges,
         first_keys);
  table_binner binner = job.by_table;
  binner.first_keys = first_keys;
  count_by_size(call, job, binner);
}

}  // namespace muster::detail
