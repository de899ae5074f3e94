// Each block counts its share of a frame in shared memory, and merges once. It keeps up to a copy of its slots
// for each lane, so that a warp doesn't contend for a bank, and a flat image costs the same as noise. Bytes are
// counted by value and binned at the merge. Slots too many for one block are cut into slices, each of which
// reads the frame for itself.

#include <algorithm>
#include <cstdint>

#include "histogram/clearing.cuh"
#include "histogram/histogram_paths.hpp"
#include "muster/ballot.hpp"
#include "muster/detail/chunks.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {
namespace {

constexpr int most_threads = 1024;
constexpr int chunks_in_flight = 4;
constexpr int byte_values = 256;

struct counter_layout {
  std::uint32_t channel_slots = 0;  // a channel's slots follow those of the one before
  std::uint32_t slots = 0;
  std::uint32_t slice_slots = 0;  // 0 if even slices are too many, and the kernel counts in global memory
  int slices = 1;
  int copies = 1;  // a power of two

  [[nodiscard]] __host__ __device__ std::uint32_t counter_quads() const { return divide_up(slice_slots * copies, 4); }
};

struct count_plan {
  chunk_stream samples;
  chunk_stream mask;
  divider channels;
  bin_counts_view counts;
  counter_layout layout;
  int blocks_per_frame;  // for each slice
  clearing clear;
};

// One block's counters, and its part of the frame.
template <class Bits, class Binner>
class block_counter {
 public:
  __device__ block_counter(const count_plan& plan, const Binner& binner, std::uint32_t* counters)
      : plan_(plan),
        binner_(binner),
        counters_(counters),
        own_copy_(counters + (lane_index() & (plan.layout.copies - 1))),
        first_slot_(blockIdx.x % plan.layout.slices * plan.layout.slice_slots),
        place_(place_of(blockIdx.x / plan.layout.slices, plan.blocks_per_frame)) {}

  __device__ void clear() const {
    for (unsigned index = threadIdx.x; index < plan_.layout.counter_quads(); index += blockDim.x) {
      reinterpret_cast<uint4*>(counters_)[index] = {};
    }
  }

  __device__ void count() const {
    const std::int64_t step = std::int64_t{plan_.blocks_per_frame} * blockDim.x * chunk_bytes;
    const std::int64_t first = (std::int64_t{place_.part} * blockDim.x + threadIdx.x) * chunk_bytes;
    const std::int64_t size = plan_.samples.frame_bytes();
    std::int64_t rest = first;
    if (plan_.channels.divisor() == 1 && !plan_.mask.exists() && plan_.layout.slice_slots != 0) {
      if (plan_.samples.is_plain()) {
        count_whole_chunks<true, 4>(first, step, size - chunk_bytes);
      } else {
        count_whole_chunks<false, 2>(first, step, size - chunk_bytes);
      }
      // The frame's last few bytes go to its first thread.
      rest = first == 0 ? size - size % chunk_bytes : size;
    }
    for (; rest < size; rest += step) count_any_chunk(rest);
  }

  __device__ void merge() const {
    const counter_layout& layout = plan_.layout;
    const std::uint32_t slots = smaller(layout.slice_slots, layout.slots - first_slot_);
    for (unsigned slot = threadIdx.x; slot < slots; slot += blockDim.x) {
      std::uint32_t total = 0;
      // Each lane starts at a different copy, and so in a different bank.
#pragma unroll 8
      for (int copy = 0; copy < layout.copies; ++copy) {
        total += counters_[slot * layout.copies + ((copy + lane_index()) & (layout.copies - 1))];
      }
      if (total == 0) continue;
      if constexpr (sizeof(Bits) == 1) {
        std::uint64_t* row = plan_.counts.row(static_cast<int>(slot / byte_values), place_.frame);
        add_to_count(row[binner_.template slot<Bits>(slot % byte_values)], total);
      } else {
        add_to_count(plan_.counts.row(0, place_.frame)[first_slot_ + slot], total);
      }
    }
  }

 private:
  static constexpr int samples_per_chunk = chunk_bytes / sizeof(Bits);

  __device__ std::uint32_t slot_of(const chunk& samples, int index) const {
    if constexpr (sizeof(Bits) == 1) {
      return samples.sample<Bits>(index);
    } else {
      return binner_.template slot<Bits>(samples.sample<Bits>(index));
    }
  }

  // Other warps share the counter; the kernel's barriers do the ordering.
  __device__ void add(std::uint32_t slot) const {
    if constexpr (sizeof(Bits) > 1) {
      slot -= first_slot_;
      if (slot >= plan_.layout.slice_slots) return;
    }
    atomicAdd(reinterpret_cast<std::uint32_t*>(reinterpret_cast<std::byte*>(own_copy_) +
                                               slot * (plan_.layout.copies * 4U)), 1);
  }

  // The common case: one channel and no mask, for the chunks that start at or before `last`.
  template <bool Plain, int InFlight>
  __device__ void count_whole_chunks(std::int64_t first, std::int64_t step, std::int64_t last) const {
    for (std::int64_t position = first; position <= last; position += InFlight * step) {
      chunk chunks[InFlight];
      plan_.samples.template load<Plain>(place_.frame, position, step, chunks);
#pragma unroll
      for (int index = 0; index < InFlight; ++index) {
        if (position + index * step > last) break;
#pragma unroll
        for (int sample = 0; sample < samples_per_chunk; ++sample) add(slot_of(chunks[index], sample));
      }
    }
  }

  __device__ void count_any_chunk(std::int64_t position) const {
    const chunk samples = plan_.samples.load_at(place_.frame, position);
    const auto [pixel, first_channel] = plan_.channels.divide(position / static_cast<int>(sizeof(Bits)));
    const auto bytes = static_cast<int>(smaller<std::int64_t>(plan_.samples.frame_bytes() - position, chunk_bytes));
    unsigned admitted = plan_.mask.exists() ? plan_.mask.load_at(place_.frame, pixel).nonzero_bytes() : ~0U;
    auto channel_start = static_cast<std::uint32_t>(first_channel) * plan_.layout.channel_slots;
#pragma unroll
    for (int sample = 0; sample < samples_per_chunk; ++sample) {
      if ((admitted & 1) != 0 && sample * static_cast<int>(sizeof(Bits)) < bytes) {
        const std::uint32_t slot = channel_start + slot_of(samples, sample);
        if (sizeof(Bits) > 1 && plan_.layout.slice_slots == 0) {
          take_next(plan_.counts.row(0, place_.frame) + slot);
        } else {
          add(slot);
        }
      }
      channel_start += plan_.layout.channel_slots;
      if (channel_start == plan_.layout.slots) {
        channel_start = 0;
        admitted >>= 1;
      }
    }
  }

  const count_plan& plan_;
  const Binner& binner_;
  std::uint32_t* counters_;
  std::uint32_t* own_copy_;
  std::uint32_t first_slot_;
  block_place place_;
};

template <class Bits, class Binner>
__global__ void __launch_bounds__(most_threads) count_samples(const __grid_constant__ count_plan plan, const __grid_constant__ Binner binner) {
  extern __shared__ uint4 counter_quads[];
  const block_counter<Bits, Binner> counter{plan, binner, reinterpret_cast<std::uint32_t*>(counter_quads)};
  counter.clear();
  __syncthreads();  // the counters are zero before anyone counts
  if (warp_index() == 0) plan.clear.begin();
  counter.count();
  if (threadIdx.x == blockDim.x - 1) plan.clear.wait();
  __syncthreads();  // all counts are in, and the output is zero, before anyone merges
  counter.merge();
}

__global__ void fill_table(edge_rule edges, std::int64_t* first_keys) {
  const unsigned edge = blockIdx.x * blockDim.x + threadIdx.x;
  if (edge <= static_cast<unsigned>(edges.bins)) first_keys[edge] = edges.first_key(static_cast<int>(edge));
}

// The slices. Room for 65,536 bins in two leaves the rest of an H100's shared memory to cache the loads.
counter_layout slice_slots(const call& call, const histogram_job& job, std::uint32_t& room) {
  constexpr int most_bytes = 160 * 1024;
  constexpr std::uint32_t most_slices = 16;
  room = static_cast<std::uint32_t>(std::min(call.gpu().shared_bytes_per_block, most_bytes)) / sizeof(std::uint32_t);
  counter_layout layout;
  layout.channel_slots = job.sample_size == 1 ? byte_values : static_cast<std::uint32_t>(job.counts.row_words());
  layout.slots = layout.channel_slots * job.channels;
  if (const std::uint32_t slices = divide_up(layout.slots, room); slices <= most_slices) {
    layout.slices = static_cast<int>(slices);
    layout.slice_slots = divide_up(layout.slots, slices);
  }
  return layout;
}

template <class Bits, class Binner>
void count(const call& call, const histogram_job& job, const Binner& binner) {
  constexpr std::int64_t fewest_threads = 128;
  constexpr std::int64_t most_bytes_per_block = std::int64_t{1} << 31;  // so that no 32-bit counter wraps
  constexpr std::int64_t counters_always_affordable = byte_values * warp_size;

  std::uint32_t room = 0;
  counter_layout layout = slice_slots(call, job, room);
  const chunk_stream samples{job.pixels};
  const std::int64_t chunks = divide_up(samples.frame_bytes(), chunk_bytes);
  const auto threads = static_cast<int>(std::clamp<std::int64_t>(divide_up(chunks, chunks_in_flight * warp_size) * warp_size, fewest_threads, most_threads));
  const std::int64_t passes = std::int64_t{job.pixels.batch} * layout.slices;
  const int blocks = std::max(looping_blocks_per_frame(call, threads < most_threads ? 1 : divide_up(chunks, threads), passes, 1),
                              static_cast<int>(divide_up(samples.frame_bytes(), most_bytes_per_block)));

  // Copies must be cleared and merged too, so a block with little to count gets fewer.
  const std::int64_t affordable = std::min<std::int64_t>(room, std::max(samples.frame_bytes() / blocks / 4, counters_always_affordable));
  while (layout.copies < warp_size && std::int64_t{layout.slice_slots} * layout.copies * 2 <= affordable) layout.copies *= 2;

  clearing clear{.output = job.counts.data(), .resting_words = call.gpu().resting_words};
  const std::int64_t words = region_of(job.counts).frame_items() * job.counts.batch();
  if (!job.accumulate && words <= clearing::most_words) {
    clear.words = static_cast<int>(words);
  } else if (!job.accumulate) {
    zero_counts(call, job.counts);
  }
  const count_plan plan{samples, chunk_stream{region_of(job.mask)}, divider{job.channels}, job.counts, layout, blocks, clear};
  launch(call, count_samples<Bits, Binner>, {passes * blocks, threads, layout.counter_quads() * sizeof(uint4)}, plan, binner);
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
  launch(call, fill_table, {divide_up(job.edges.bins + 1, table_threads), table_threads}, job.edges, first_keys);
  table_binner binner = job.by_table;
  binner.first_keys = first_keys;
  count_by_size(call, job, binner);
}

}  // namespace muster::detail
