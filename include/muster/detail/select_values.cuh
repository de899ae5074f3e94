#pragma once

// select for values, in one pass: each warp gathers what it keeps in shared memory, learns where that goes,
// and writes it out in one piece.

#include <cstdint>
#include <type_traits>

#include "muster/detail/frame_test.cuh"
#include "muster/detail/look_back.cuh"
#include "muster/detail/selection.hpp"
#include "muster/detail/write_run.cuh"

namespace muster::detail {

template <class T>
struct value_tile {
  static constexpr int warps = 8;
  static constexpr int bytes_per_thread = 128;
  static constexpr int most_items_per_thread = 32;

  // A thread loads its items in equal groups. An image's cursor leaves fewer registers, so it needs more.
  static constexpr int groups_of_a_run = 2;
  static constexpr int groups_of_an_image = 4;

  // A large value would leave too few in a tile, so its place is gathered instead and it is read again.
  static constexpr bool holds_values = sizeof(T) <= sizeof(uint4);
  using held_type = std::conditional_t<holds_values, T, std::uint16_t>;

  static constexpr int items_per_thread = smaller<int>(
      bytes_per_thread / sizeof(held_type) / groups_of_an_image * groups_of_an_image, most_items_per_thread);
  static constexpr int items_per_warp = warp_size * items_per_thread;
  static constexpr int items = warps * items_per_warp;

  room_for_one<held_type> kept[warps][items_per_warp];
  look_back<warps, 1> offsets;
};

// Loads every 32nd item from a cursor on. Within a row their addresses need no arithmetic.
template <class Cursor, class T, int Count>
__device__ void load_group(Cursor cursor, room_for_one<T> (&values)[Count]) {
  if (cursor.is_followed_by((Count - 1) * warp_size)) {
#pragma unroll
    for (int step = 0; step < Count; ++step) values[step].set((&cursor.item())[step * warp_size]);
  } else {
#pragma unroll
    for (int step = 0; step < Count; ++step, cursor.advance()) values[step].set(cursor.item());
  }
}

// Tests the warp's items, of which `remaining` exist, and returns how many it put in `kept`.
template <class Source, class Test, class Held>
__device__ int gather_kept(const Source& source, const Test& test, int frame, std::int64_t first,
                           int remaining, Held* kept) {
  using value_type = typename Source::value_type;
  using tile = value_tile<value_type>;
  const int lane = lane_index();
  int count = 0;
  const auto keep = [&](bool passed, const auto& held) {
    const unsigned lanes = lanes_where(passed);
    if (passed) kept[count + rank_among(lanes, lane)].set(held);
    count += __popc(lanes);
  };

  if constexpr (tile::holds_values) {
    if (remaining == tile::items_per_warp && source.mask().data() == nullptr) {
      // A group's loads are all in flight before its first test.
      constexpr int group =
          tile::items_per_thread / (Source::has_positions ? tile::groups_of_an_image : tile::groups_of_a_run);
#pragma unroll 1
      for (int done = 0; done < tile::items_per_thread; done += group) {
        room_for_one<value_type> values[group];
        load_group(source.at(frame, first + done * warp_size + lane, warp_size), values);
#pragma unroll
        for (int step = 0; step < group; ++step) keep(test(values[step].get()), values[step].get());
      }
      return count;
    }
  }
  auto cursor = source.at(frame, first + lane, warp_size);
#pragma unroll 1
  for (int place = lane; place - lane < remaining; place += warp_size, cursor.advance()) {
    const bool passed = place < remaining && cursor.admitted() && test(cursor.item());
    if constexpr (tile::holds_values) {
      room_for_one<value_type> value{};
      if (passed) value.set(cursor.item());
      keep(passed, value.get());
    } else {
      keep(passed, static_cast<std::uint16_t>(place));
    }
  }
  return count;
}

// A block spends much of its life waiting for its place, with no loads in flight. Starting a later tile on
// its way to the L2 cache keeps the memory busy meanwhile, and makes that tile's count, which others wait
// for, quick.
template <class Source>
__device__ void prefetch_later_tile(const Source& source, int frame, std::int64_t tile_first,
                                    std::int64_t size) {
  using tile = value_tile<typename Source::value_type>;
  constexpr int tiles_ahead = 128;
  constexpr int items_per_line = larger<int>(line_bytes / sizeof(typename Source::value_type), 1);
  const int offset = static_cast<int>(threadIdx.x) * items_per_line;
  const std::int64_t index = tile_first + tiles_ahead * tile::items + offset;
  if (tile::holds_values && offset < tile::items && index < size) {
    asm volatile("prefetch.L2 [%0];" ::"l"(&source.at(frame, index, 1).item()));
  }
}

template <class Source, class Test, class T>
__global__ void __launch_bounds__(value_tile<T>::warps* warp_size,
                                  blocks_to_fill_for<Test>(threads_at_40_registers,
                                                           value_tile<T>::warps* warp_size))
    select_values(Source source, Test test, tile_chain chain, list_view<T> output) {
  using tile = value_tile<T>;
  __shared__ tile shared;
  const block_place place = claim_tile(chain);
  const std::int64_t size = source.size(place.frame);
  const std::int64_t tile_first = std::int64_t{place.part} * tile::items;
  if (place.part != 0 && tile_first >= size) return;  // past the end of a list: the whole block leaves

  const std::int64_t first = tile_first + warp_index() * tile::items_per_warp;
  const auto remaining = static_cast<int>(smaller<std::int64_t>(size - first, tile::items_per_warp));
  prefetch_later_tile(source, place.frame, tile_first, size);
  auto* kept = shared.kept[warp_index()];
  const int count =
      gather_kept(source, test_for_frame(test, place.frame), place.frame, first, remaining, kept);
  shared.offsets.publish(chain, place, count);
  const std::int64_t slot = shared.offsets.first_slot(chain, place);

  const list_view<T> items = output.frame(place.frame);
  const auto stored =
      static_cast<int>(smaller<std::int64_t>(larger<std::int64_t>(items.capacity() - slot, 0), count));
  write_run(items.data() + slot, stored, [&](int index) -> const T& {
    if constexpr (tile::holds_values) {
      return kept[index].get();
    } else {
      return source.at(place.frame, first + kept[index].get(), 1).item();
    }
  });
  if (threadIdx.x == blockDim.x - 1 && tile_first + tile::items >= size) {
    *items.states() = {static_cast<std::uint64_t>(slot + count),
                       lost_items(source.states(), place.frame, source.limit()) ? 1U : 0U};
  }
}

template <class Source, class Test, class T>
void select_values_on_gpu(call& call, const Source& source, list_view<T> output, const Test& test) {
  using tile = value_tile<T>;
  tile_chain chain{
      .tickets = call.gpu().resting_words,
      .tiles_per_frame = static_cast<int>(larger<std::int64_t>(divide_up(source.limit(), tile::items), 1)),
      .batch = source.batch()};
  chain.statuses = call.scratch<tile_status>(chain.tiles());
  call.zero(chain.statuses, static_cast<std::size_t>(chain.tiles()) * sizeof(tile_status));
  launch(call, select_values<Source, Test, T>, {chain.tiles(), tile::warps * warp_size}, source, test, chain,
         output);
}

}  // namespace muster::detail
