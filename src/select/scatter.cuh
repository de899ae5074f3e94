#pragma once

// The second pass of an ordered compaction: turns a plane of marks into a list. `Emit` makes an item from a
// mark's position in its frame.

#include <algorithm>
#include <cstdint>

#include "muster/detail/mark.cuh"
#include "muster/detail/write_run.cuh"

namespace muster::detail {

inline constexpr int scatter_warps = 8;
inline constexpr int marks_per_round = warp_size * bits_per_word;

// A lane takes a word of marks in each round, and holds those of all its rounds in registers.
template <int MostRounds, int ResidentThreads>
struct scatter_shape {
  static constexpr int most_rounds = MostRounds;
  static constexpr int resident_threads = ResidentThreads;

  // A large plane gets more rounds to a tile instead of more tiles, which keeps the chain short.
  static mark_plane reserve(call& call, std::int64_t marks_per_frame, int batch, std::int64_t extra = 0) {
    constexpr std::int64_t enough_tiles = 8192;
    const std::int64_t tile_rounds =
        std::max<std::int64_t>(divide_up(marks_per_frame, scatter_warps * marks_per_round), 1);
    const std::int64_t rounds = std::clamp<std::int64_t>(tile_rounds * batch / enough_tiles, 1, most_rounds);
    mark_plane marks{.words_per_frame = divide_up(marks_per_frame, bits_per_word),
                     .chain = {.tickets = call.gpu().resting_words,
                               .tiles_per_frame = static_cast<int>(divide_up(tile_rounds, rounds)),
                               .batch = batch},
                     .rounds_per_tile = static_cast<int>(rounds)};
    const auto statuses_for = [](std::int64_t bytes) { return divide_up(bytes, sizeof(tile_status)); };
    const std::int64_t before_words = marks.chain.tiles() + statuses_for(extra);
    marks.chain.statuses = call.scratch<tile_status>(
        before_words + statuses_for(marks.words_per_frame * batch * std::int64_t{sizeof(std::uint64_t)}));
    marks.words = reinterpret_cast<std::uint64_t*>(marks.chain.statuses + before_words);
    return marks;
  }

  // The `extra` bytes that were reserved with the marks, for the caller's own use.
  static std::uint8_t* extra_bytes(const mark_plane& marks) {
    return reinterpret_cast<std::uint8_t*>(marks.chain.statuses + marks.chain.tiles());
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
  constexpr int word_bits = 8 * sizeof(Word);
  constexpr int half_bits = 32;
  const int lane = lane_index();
  const int through_lane = running_sum(count_marks(word), lane);
  std::uint16_t* next = positions + through_lane;
#pragma unroll
  for (int first = word_bits - half_bits; first >= 0; first -= half_bits) {
    // From the top, since finding the highest bit takes one instruction and the lowest two.
    for (auto bits = static_cast<std::uint32_t>(word >> first); bits != 0;) {
      const int bit = half_bits - 1 - __clz(static_cast<int>(bits));
      bits ^= 1U << bit;
      *--next = static_cast<std::uint16_t>(lane * word_bits + first + bit);
    }
  }
  __syncwarp();  // the positions are written before other lanes read them
  return __shfl_sync(all_lanes, through_lane, warp_size - 1);
}

template <class Shape, class Item, class Emit>
__global__ void __launch_bounds__(scatter_warps* warp_size,
                                  blocks_to_fill(Shape::resident_threads, scatter_warps* warp_size))
    scatter_marks(mark_plane marks, Emit emit, list_view<Item> output, marked_list input) {
  __shared__ std::uint16_t all_positions[scatter_warps][marks_per_round];
  __shared__ look_back<scatter_warps, scatter_warps> offsets;
  std::uint16_t* positions = all_positions[warp_index()];

  const block_place place = claim_tile(marks.chain);
  const int rounds = marks.rounds_per_tile;
  const std::int64_t first_word =
      (std::int64_t{place.part} * scatter_warps + warp_index()) * rounds * warp_size;
  const std::uint64_t* own_words = marks.frame<std::uint64_t>(place.frame) + first_word + lane_index();
  const auto words_left =
      static_cast<int>(smaller<std::int64_t>(marks.words_per_frame - first_word, rounds * warp_size));

  wait_for_previous_kernel();
  std::uint64_t words[Shape::most_rounds];
  int lane_count = 0;
#pragma unroll
  for (int round = 0; round < Shape::most_rounds; ++round) {
    words[round] = round * warp_size + lane_index() < words_left ? own_words[round * warp_size] : 0;
    lane_count += count_marks(words[round]);
  }
  const int warp_count = warp_sum(lane_count);
  offsets.publish(marks.chain, place, warp_count);
  int count = list_marks(words[0], positions);  // while other tiles publish
  std::int64_t slot = offsets.first_slot(marks.chain, place);

  const list_view<Item> items = output.frame(place.frame);
  if (threadIdx.x == blockDim.x - 1 && place.part == marks.chain.tiles_per_frame - 1) {
    *items.states() = {static_cast<std::uint64_t>(slot + warp_count),
                       lost_items(input.states, place.frame, input.capacity) ? 1U : 0U};
  }
  const std::int64_t end = smaller(slot + warp_count, items.capacity());
#pragma unroll 1
  for (int round = 0; round < Shape::most_rounds && slot < end; ++round) {
    if (round != 0) count = list_marks(words[0], positions);
    // Registers can't be indexed, so the next round's word moves to the front.
#pragma unroll
    for (int later = 1; later < Shape::most_rounds; ++later) words[later - 1] = words[later];
    const std::int64_t first_mark = (first_word + round * warp_size) * bits_per_word;
    const auto stored = static_cast<int>(smaller<std::int64_t>(count, end - slot));
    write_run(items.data() + slot, stored,
              [&](int index) { return emit(place.frame, first_mark + positions[index]); });
    slot += count;
    __syncwarp();  // the positions are read before the next round replaces them
  }
}

template <class Shape, class Item, class Emit>
void scatter(const call& call, const mark_plane& marks, const Emit& emit, list_view<Item> output,
             marked_list input = {}) {
  launch(call, scatter_marks<Shape, Item, Emit>,
         {.blocks = marks.chain.tiles(), .threads = scatter_warps * warp_size, .starts_early = true}, marks,
         emit, output, input);
}

}  // namespace muster::detail
