#pragma once

// The second pass of an ordered compaction: turns a plane of marks into a list. `Emit` makes an item from a
// mark's position in its frame.

#include <algorithm>
#include <cstdint>

#include "muster/detail/mark.cuh"

namespace muster::detail {

// A lane takes a Word of marks in each round. A narrower one spreads costly items over more warps.
template <class Word, int Warps>
struct scatter_shape {
  using word = Word;
  static constexpr int warps = Warps;
  static constexpr int word_bits = 8 * sizeof(Word);
  static constexpr int marks_per_round = warp_size * word_bits;
  static constexpr int look_back_depth = 8;

  // A large plane gets more rounds to a tile instead of more tiles, which keeps the chain short.
  static mark_plane reserve(call& call, std::int64_t marks_per_frame, int batch) {
    constexpr std::int64_t enough_tiles = 8192;
    constexpr std::int64_t most_rounds = 8;
    const std::int64_t tile_rounds = std::max<std::int64_t>(divide_up(marks_per_frame, warps * marks_per_round), 1);
    const std::int64_t rounds = std::clamp<std::int64_t>(tile_rounds * batch / enough_tiles, 1, most_rounds);
    mark_plane marks{.words_per_frame = divide_up(marks_per_frame, bits_per_word),
                     .chain = {.tiles_per_frame = static_cast<int>(divide_up(tile_rounds, rounds)), .batch = batch},
                     .rounds_per_tile = static_cast<int>(rounds)};
    const std::int64_t word_count = marks.words_per_frame * batch;
    marks.words = call.scratch<std::uint64_t>(word_count + marks.chain.word_count());
    marks.chain.words = marks.words + word_count;
    return marks;
  }
};

// The list that the marks were made from, if any.
struct marked_list {
  const list_state* states = nullptr;
  std::int64_t capacity = 0;
};

__device__ inline int count_marks(std::uint32_t word) { return __popc(word); }
__device__ inline int count_marks(std::uint64_t word) { return __popcll(word); }

// Lists the positions of the warp's marks in order, and returns how many there are.
template <class Word>
__device__ int list_marks(Word word, std::uint16_t* positions) {
  constexpr int half_bits = 32;
  const int lane = lane_index();
  const int through_lane = running_sum(count_marks(word), lane);
  std::uint16_t* next = positions + through_lane;
#pragma unroll
  for (int half = static_cast<int>(8 * sizeof(Word)) / half_bits - 1; half >= 0; --half) {
    // From the top, since finding the highest bit takes one instruction and the lowest two.
    for (auto bits = static_cast<std::uint32_t>(word >> (half * half_bits)); bits != 0;) {
      const int bit = half_bits - 1 - __clz(static_cast<int>(bits));
      bits ^= 1U << bit;
      *--next = static_cast<std::uint16_t>(lane * 8 * sizeof(Word) + half * half_bits + bit);
    }
  }
  __syncwarp();  // the positions are written before other lanes read them
  return __shfl_sync(all_lanes, through_lane, warp_size - 1);
}

template <class Shape, class Item, class Emit>
__global__ void __launch_bounds__(Shape::warps* warp_size, blocks_to_fill(1536, Shape::warps* warp_size)) scatter_marks(mark_plane marks, Emit emit, list_view<Item> output, marked_list input) {
  using word_type = typename Shape::word;
  __shared__ std::uint16_t all_positions[Shape::warps][Shape::marks_per_round];
  __shared__ tile_offsets<Shape::warps, Shape::look_back_depth> offsets;
  std::uint16_t* positions = all_positions[warp_index()];

  const block_place place = claim_tile(marks.chain);
  const int rounds = marks.rounds_per_tile;
  const std::int64_t first_word = (std::int64_t{place.part} * Shape::warps + warp_index()) * rounds * warp_size;
  const word_type* words = marks.frame<word_type>(place.frame) + first_word;
  const auto word_count = static_cast<int>(
      smaller<std::int64_t>(marks.words_per_frame * (bits_per_word / Shape::word_bits) - first_word, rounds * warp_size));
  const auto word_of = [&](int round) {
    const int index = round * warp_size + lane_index();
    return index < word_count ? words[index] : word_type{0};
  };

  word_type word = word_of(0);
  int lane_count = count_marks(word);
#pragma unroll 8
  for (int round = 1; round < rounds; ++round) lane_count += count_marks(word_of(round));
  const int warp_count = warp_sum(lane_count);
  offsets.publish_counts(marks.chain, place, warp_count);
  int count = list_marks(word, positions);  // while the first warp looks back
  std::int64_t slot = offsets.first_slot();

  const list_view<Item> items = output.frame(place.frame);
  if (threadIdx.x == blockDim.x - 1 && place.part == marks.chain.tiles_per_frame - 1) {
    *items.states() = {static_cast<std::uint64_t>(slot + warp_count), lost_items(input.states, place.frame, input.capacity) ? 1U : 0U};
  }
  const std::int64_t end = smaller(slot + warp_count, items.capacity());
  for (int round = 0; slot < end; ++round) {
    if (round != 0) count = list_marks(word, positions);
    word = word_of(round + 1);
    const std::int64_t first_mark = (first_word + round * warp_size) * Shape::word_bits;
    const auto stored = static_cast<int>(smaller<std::int64_t>(count, end - slot));
    for (int index = lane_index(); index < stored; index += warp_size) {
      items[slot + index] = emit(place.frame, first_mark + positions[index]);
    }
    slot += count;
    __syncwarp();  // the positions are read before the next round replaces them
  }
}

template <class Shape, class Item, class Emit>
void scatter(const call& call, const mark_plane& marks, const Emit& emit, list_view<Item> output, marked_list input = {}) {
  launch(call, scatter_marks<Shape, Item, Emit>, {marks.chain.tiles(), Shape::warps * warp_size}, marks, emit, output, input);
}

}  // namespace muster::detail
