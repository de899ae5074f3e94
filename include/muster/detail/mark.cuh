#pragma once

// The first pass of select for points and indices: a bit for each item. Compiled code does the second.

#include <cstdint>
#include <cstring>
#include <type_traits>

#include "muster/detail/chunks.cuh"
#include "muster/detail/frame_test.cuh"
#include "muster/detail/look_back.cuh"
#include "muster/detail/selection.hpp"

namespace muster::detail {

// A marking kernel writes every word, and calls prepare_scatter.
struct mark_plane {
  std::uint64_t* words = nullptr;
  std::int64_t words_per_frame = 0;
  tile_chain chain;
  int rounds_per_tile = 0;

  template <class Word>
  [[nodiscard]] __device__ Word* frame(int index) const {
    return reinterpret_cast<Word*>(words + index * words_per_frame);
  }

  __device__ void prepare_scatter() const {
    let_next_kernel_start();
    const std::int64_t threads = std::int64_t{gridDim.x} * blockDim.x;
#pragma unroll 1
    for (std::int64_t index = std::int64_t{blockIdx.x} * blockDim.x + threadIdx.x; index < chain.tiles();
         index += threads) {
      chain.statuses[index].word = 0;
    }
  }
};

mark_plane reserve_marks(call& call, const selection& job);
void scatter_on_gpu(const call& call, const selection& job, const mark_plane& marks);

inline constexpr int mark_threads = 128;
inline constexpr int marks_per_thread = 8;
inline constexpr int chunks_per_thread = 4;

// For any source: a warp tests 32 neighbouring items at a time.
template <class Source, class Test>
__global__ void __launch_bounds__(mark_threads)
    mark_items(Source source, Test any_frames_test, mark_plane marks, int blocks_per_frame) {
  constexpr int items_per_warp = warp_size * marks_per_thread;
  marks.prepare_scatter();
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const Test& test = test_for_frame(any_frames_test, place.frame);
  const int lane = lane_index();
  const std::int64_t first =
      (std::int64_t{place.part} * (mark_threads / warp_size) + warp_index()) * items_per_warp;
  const std::int64_t remaining = source.size(place.frame) - first;

  auto cursor = source.at(place.frame, first + lane, warp_size);
  unsigned passed = 0;
  if (remaining >= items_per_warp && source.mask().data() == nullptr) {
    // With no branch between them, the tests' loads are all in flight together.
#pragma unroll
    for (int step = 0; step < marks_per_thread; ++step, cursor.advance()) {
      if (detail::apply_on_gpu(test, cursor.item())) passed |= 1U << step;
    }
  } else {
#pragma unroll 1
    for (int step = 0; step < marks_per_thread && step * warp_size + lane < remaining;
         ++step, cursor.advance()) {
      if (cursor.admitted() && detail::apply_on_gpu(test, cursor.item())) passed |= 1U << step;
    }
  }

  unsigned own_word = 0;
#pragma unroll
  for (int step = 0; step < marks_per_thread; ++step) {
    const unsigned word = lanes_where((passed >> step & 1) != 0);
    if (lane == step) own_word = word;
  }
  if (lane < marks_per_thread && first + lane * warp_size < marks.words_per_frame * bits_per_word) {
    marks.frame<std::uint32_t>(place.frame)[first / warp_size + lane] = own_word;
  }
}

// A bit for each sample of the chunk that is in `admitted` and passes. A test that is safe to run on any
// bytes can take the chunk whole.
template <class T, class Test>
__device__ unsigned test_chunk(const Test& test, const chunk& samples, unsigned admitted) {
  using bits_type = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;
  constexpr int count = chunk_bytes / sizeof(T);
  if constexpr (requires { test.test_whole_chunk(samples); }) {
    return test.test_whole_chunk(samples) & admitted;
  } else {
    const auto passes = [&](int index) {
      const auto bits = static_cast<bits_type>(samples.sample<bits_type>(index));
      T value;
      memcpy(&value, &bits, sizeof value);
      return test(value);
    };
    unsigned passed = 0;
    if (admitted == (1U << count) - 1) {
#pragma unroll
      for (int index = 0; index < count; ++index) {
        if (passes(index)) passed |= 1U << index;
      }
    } else {
#pragma unroll
      for (int index = 0; index < count; ++index) {
        if ((admitted >> index & 1) != 0 && passes(index)) passed |= 1U << index;
      }
    }
    return passed;
  }
}

// For values of one or two bytes, where a load for each would be too narrow: a thread tests 16 bytes at a
// time.
template <class T, class Test, bool Plain>
__global__ void __launch_bounds__(mark_threads, blocks_to_fill_for<Test>(Plain ? threads_at_40_registers
                                                                               : threads_at_64_registers,
                                                                         mark_threads))
    mark_chunks(chunk_stream values, chunk_stream mask, Test any_frames_test, mark_plane marks,
                int blocks_per_frame) {
  constexpr int count = chunk_bytes / sizeof(T);
  using bits_type = std::conditional_t<count == 16, std::uint16_t, std::uint8_t>;
  const block_place place = place_of(blockIdx.x, blocks_per_frame);
  const std::int64_t first = std::int64_t{place.part} * mark_threads * chunks_per_thread + threadIdx.x;
  chunk chunks[chunks_per_thread];
  values.load<Plain>(place.frame, first * chunk_bytes, mark_threads * chunk_bytes, chunks);
  marks.prepare_scatter();
  const Test& test = test_for_frame(any_frames_test, place.frame);

  constexpr std::int64_t reach = mark_threads * chunks_per_thread * count;
  const auto left_of = [&](std::int64_t items) {
    return static_cast<int>(smaller(items - first * count, reach));
  };
  const int items_left = left_of(values.frame_bytes() / static_cast<std::int64_t>(sizeof(T)));
  const int marks_left = left_of(marks.words_per_frame * bits_per_word);
  bits_type* output = marks.frame<bits_type>(place.frame) + first;
#pragma unroll
  for (int step = 0; step < chunks_per_thread; ++step) {
    const int offset = step * mark_threads * count;
    unsigned admitted = (1U << smaller(larger(items_left - offset, 0), count)) - 1;
    if (!Plain && mask.exists())
      admitted &= mask.load_at(place.frame, first * count + offset).nonzero_bytes();
    if (offset < marks_left)
      output[step * mark_threads] = static_cast<bits_type>(test_chunk<T>(test, chunks[step], admitted));
  }
}

template <class Source, class Test>
void select_by_marks(call& call, const Source& source, const selection& job, const Test& test) {
  using value_type = typename Source::value_type;
  const mark_plane marks = reserve_marks(call, job);
  const auto blocks_for = [&](int items_per_thread) {
    return static_cast<int>(
        larger<std::int64_t>(divide_up(source.limit(), mark_threads * items_per_thread), 1));
  };
  // A list goes item by item, since its length isn't known here and the rest of it was never written.
  if constexpr (Source::has_values && sizeof(value_type) <= 2 &&
                std::is_trivially_default_constructible_v<value_type>) {
    if (source.states() == nullptr) {
      const int blocks = blocks_for(chunks_per_thread * chunk_bytes / sizeof(value_type));
      const chunk_stream mask{region_of(source.mask())};
      const chunk_stream values{source.items()};
      launch(call,
             values.is_plain() && !mask.exists() ? mark_chunks<value_type, Test, true>
                                                 : mark_chunks<value_type, Test, false>,
             {std::int64_t{blocks} * source.batch(), mark_threads}, values, mask, test, marks, blocks);
      scatter_on_gpu(call, job, marks);
      return;
    }
  }
  const int blocks = blocks_for(marks_per_thread);
  launch(call, mark_items<Source, Test>, {std::int64_t{blocks} * source.batch(), mark_threads}, source, test,
         marks, blocks);
  scatter_on_gpu(call, job, marks);
}

}  // namespace muster::detail
