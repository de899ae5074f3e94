#pragma once

// One block's share of a histogram, counted in shared memory and merged once. It keeps up to a copy of its
// slots for each lane, so that a warp doesn't contend for a bank, and a flat image costs the same as noise.
// Bytes are counted by value and binned at the merge. Slots too many for one block are cut into slices, each
// of which reads the frame for itself.

#include <cstdint>

#include "histogram/binning.hpp"
#include "muster/ballot.hpp"
#include "muster/detail/chunks.cuh"
#include "muster/detail/launch.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

inline constexpr int byte_values = 256;
inline constexpr int most_in_flight = 4;  // chunks that a thread loads before it counts any

struct counter_layout {
  std::uint32_t channel_slots = 0;  // a channel's slots follow those of the one before
  std::uint32_t slots = 0;
  std::uint32_t slice_slots = 0;  // 0 if even slices are too many, and the kernel counts in global memory
  int slices = 1;
  int copies = 1;  // a power of two

  // One more slot takes what isn't the slice's, which costs less than a branch.
  [[nodiscard]] __host__ __device__ std::uint32_t counter_quads() const {
    return divide_up((slice_slots + 1) * copies, 4);
  }
};

// Order doesn't matter to a histogram, so each row is read as the same number of aligned chunks, and a few
// loose samples before and after them.
struct count_plan {
  region rows;
  std::int64_t chunks_per_row;
  std::int64_t loose_per_row;
  divider by_chunks;
  divider by_loose;
  divider by_channels;
  chunk_stream mask;
  bin_counts_view counts;
  counter_layout layout;
  int blocks_per_frame;  // for each slice
};

template <class Bits, class Binner>
class block_counter {
 public:
  __device__ block_counter(const count_plan& plan, const Binner& binner, std::uint32_t* counters)
      : plan_(plan),
        binner_(binner),
        counters_(counters),
        first_slot_(blockIdx.x % slices_of(plan) * plan.layout.slice_slots),
        place_(place_of(blockIdx.x / slices_of(plan), plan.blocks_per_frame)) {}

  __device__ void clear() const {
#pragma unroll 1
    for (unsigned index = threadIdx.x; index < plan_.layout.counter_quads(); index += blockDim.x) {
      reinterpret_cast<uint4*>(counters_)[index] = {};
    }
  }

  __device__ void count() const {
    const std::int64_t threads = std::int64_t{plan_.blocks_per_frame} * blockDim.x;
    const std::int64_t rank = std::int64_t{place_.part} * blockDim.x + threadIdx.x;
    if (plan_.chunks_per_row != 0) {
      if (channels() != 1 || plan_.mask.exists()) {
        count_rows<false>(rank, threads);
      } else if (plan_.rows.height != 1) {
        count_rows<true>(rank, threads);
      } else {
        count_one_row(rank, threads);
      }
    }
    // From the far end, where threads are likeliest to have had one chunk fewer.
    count_loose_samples(threads - 1 - rank, threads);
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
  static constexpr int sample_bytes = sizeof(Bits);
  static constexpr int samples_per_chunk = chunk_bytes / sample_bytes;

  // A chunk's row, and its number within the row.
  struct chunk_cursor {
    int y;
    std::int64_t column;
  };

  __device__ static int slices_of(const count_plan& plan) {
    return sizeof(Bits) == 1 ? 1 : plan.layout.slices;
  }

  [[nodiscard]] __device__ int channels() const { return static_cast<int>(plan_.by_channels.divisor()); }

  // The bytes of a row before its first aligned chunk.
  __device__ static unsigned head_of(const std::byte* row) {
    return static_cast<unsigned>(-reinterpret_cast<std::uintptr_t>(row) % chunk_bytes);
  }

  [[nodiscard]] __device__ std::uint32_t slot_of(std::uint32_t bits) const {
    if constexpr (sizeof(Bits) == 1) {
      return bits;
    } else {
      return binner_.template slot<Bits>(bits);
    }
  }

  // Other warps share the counter; the kernel's barriers do the ordering.
  __device__ void add(std::uint32_t slot, bool admitted = true) const {
    const counter_layout& layout = plan_.layout;
    if constexpr (sizeof(Bits) > 1) slot = smaller(slot - first_slot_, layout.slice_slots);
    auto* own_copy = reinterpret_cast<std::byte*>(counters_ + (lane_index() & (layout.copies - 1)));
    const std::uint32_t slot_bytes = layout.copies * sizeof(std::uint32_t);
    atomicAdd(
        reinterpret_cast<std::uint32_t*>(own_copy + (admitted ? slot : layout.slice_slots) * slot_bytes), 1);
  }

  __device__ void count_plain_chunk(const chunk& samples) const {
#pragma unroll
    for (int sample = 0; sample < samples_per_chunk; ++sample) add(slot_of(samples.sample<Bits>(sample)));
  }

  // A packed frame needs no cursor, and without one keeps up with the memory.
  __device__ void count_one_row(std::int64_t column, std::int64_t step) const {
    const std::byte* row = plan_.rows.row(0, place_.frame);
    const auto* all = reinterpret_cast<const chunk*>(row + head_of(row));
    for (; column + (most_in_flight - 1) * step < plan_.chunks_per_row; column += most_in_flight * step) {
      chunk chunks[most_in_flight];
#pragma unroll
      for (int index = 0; index < most_in_flight; ++index)
        chunks[index] = chunk::load(all + column + index * step);
#pragma unroll
      for (const chunk& samples : chunks) count_plain_chunk(samples);
    }
    chunk rest[most_in_flight - 1] = {};
#pragma unroll
    for (int index = 0; index < most_in_flight - 1; ++index) {
      if (column + index * step < plan_.chunks_per_row)
        rest[index] = chunk::load(all + column + index * step);
    }
#pragma unroll
    for (int index = 0; index < most_in_flight - 1; ++index) {
      if (column + index * step < plan_.chunks_per_row) count_plain_chunk(rest[index]);
    }
  }

  // Plain means one channel and no mask.
  template <bool Plain>
  __device__ void count_rows(std::int64_t first, std::int64_t step) const {
    constexpr int in_flight = Plain ? most_in_flight : 2;
    const auto [first_y, first_column] = plan_.by_chunks.divide(first);
    const divider::result stride = plan_.by_chunks.divide(step);
    chunk_cursor cursor{static_cast<int>(first_y), first_column};
    while (cursor.y < plan_.rows.height) {
      chunk chunks[in_flight];
      chunk_cursor places[in_flight];
#pragma unroll
      for (int index = 0; index < in_flight; ++index) {
        places[index] = cursor;
        const std::byte* row = plan_.rows.row(cursor.y, place_.frame);
        if (cursor.y < plan_.rows.height)
          chunks[index] = chunk::load(row + head_of(row) + cursor.column * chunk_bytes);
        cursor = {cursor.y + static_cast<int>(stride.quotient), cursor.column + stride.remainder};
        if (cursor.column >= plan_.chunks_per_row)
          cursor = {cursor.y + 1, cursor.column - plan_.chunks_per_row};
      }
#pragma unroll
      for (int index = 0; index < in_flight && places[index].y < plan_.rows.height; ++index) {
        if constexpr (Plain) {
          count_plain_chunk(chunks[index]);
        } else {
          count_any_chunk(chunks[index], places[index]);
        }
      }
    }
  }

  __device__ void count_any_chunk(const chunk& samples, chunk_cursor place) const {
    const std::int64_t offset = head_of(plan_.rows.row(place.y, place_.frame)) + place.column * chunk_bytes;
    const auto [x, first_channel] = plan_.by_channels.divide(offset / sample_bytes);
    const unsigned admitted = admitted_samples(x, place.y, static_cast<int>(first_channel));

    // The channels come round every 3 samples or every 4.
    std::uint32_t starts[max_channels] = {static_cast<std::uint32_t>(first_channel) *
                                          plan_.layout.channel_slots};
#pragma unroll
    for (int sample = 1; sample < max_channels; ++sample) {
      starts[sample] = starts[sample - 1] + plan_.layout.channel_slots;
      if (starts[sample] == plan_.layout.slots) starts[sample] = 0;
    }
#pragma unroll
    for (int sample = 0; sample < samples_per_chunk; ++sample) {
      const std::uint32_t start = channels() == 3 ? starts[sample % 3] : starts[sample % 4];
      add(start + slot_of(samples.sample<Bits>(sample)), (admitted >> sample & 1) != 0);
    }
  }

  // A bit for each sample of a chunk that starts in pixel (x, y).
  [[nodiscard]] __device__ unsigned admitted_samples(std::int64_t x, int y, int first_channel) const {
    if (!plan_.mask.exists()) return ~0U;
    const unsigned pixels = plan_.mask.load_at(place_.frame, y * plan_.rows.width + x).nonzero_bytes();
    if (channels() == 1) return pixels;
    unsigned samples = 0;
#pragma unroll
    for (int pixel = 0; pixel <= samples_per_chunk / 2; ++pixel)
      samples |= __funnelshift_lc(0, pixels >> pixel & 1, pixel * channels());
    return samples * ((1U << channels()) - 1) >> first_channel;
  }

  // With no slices, there are no chunks either, and every sample comes here.
  __device__ void count_loose_samples(std::int64_t first, std::int64_t step) const {
    for (std::int64_t index = first; index < plan_.rows.height * plan_.loose_per_row; index += step) {
      const auto [y, loose] = plan_.by_loose.divide(index);
      const std::byte* row = plan_.rows.row(y, place_.frame);
      const std::int64_t sample =
          loose + (loose * sample_bytes < head_of(row) ? 0 : plan_.chunks_per_row * samples_per_chunk);
      const auto [x, channel] = plan_.by_channels.divide(sample);
      if (plan_.mask.exists() && plan_.mask.byte_at(place_.frame, y * plan_.rows.width + x) == 0) continue;
      const std::uint32_t slot = static_cast<std::uint32_t>(channel) * plan_.layout.channel_slots +
                                 slot_of(reinterpret_cast<const Bits*>(row)[sample]);
      if (sizeof(Bits) > 1 && plan_.layout.slice_slots == 0) {
        take_next(plan_.counts.row(0, place_.frame) + slot);
      } else {
        add(slot);
      }
    }
  }

  const count_plan& plan_;
  const Binner& binner_;
  std::uint32_t* counters_;
  std::uint32_t first_slot_;
  block_place place_;
};

}  // namespace muster::detail
