#pragma once

// The steps of a selection on the CPU: a bit for each item, then the offsets of the set bits, then the items.

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "select/select_paths.hpp"

namespace muster::detail {

// A tile's marks, offsets and values all stay in the first-level cache.
inline constexpr int tile_words = 64;
inline constexpr int tile_items = tile_words * bits_per_word;

using tile_marks = std::array<std::uint64_t, tile_words>;
using offset_span = std::span<const std::uint16_t>;

// Room for a tile's offsets, and for the few that offsets_of_marks writes past the last.
using tile_offsets = std::array<std::uint16_t, tile_items + 8>;

// The test of a mask's bytes.
inline constexpr key_range nonzero_bytes{.keys = {}, .first = 1, .span = UINT8_MAX - 1};

// A sample's bits, which may be those of a float.
template <class Bits>
Bits load_bits(const void* sample) {
  Bits bits;
  std::memcpy(&bits, sample, sizeof bits);
  return bits;
}

// Samples and their mask, whose data is null if there is none, with rows as long as both layouts allow.
struct masked_region {
  region items;
  region mask;

  static masked_region of(const region& items, const mask_view& mask) {
    const region bytes = region_of(mask);
    if (items.rows_touch() && bytes.rows_touch()) return {items.flattened(), bytes.flattened()};
    return {items, bytes};
  }
};

// Marks the samples that are in the range and that the mask admits, as a mark_function does.
void mark_keys(const masked_region& input, const key_range& range, int frame, std::int64_t first,
               std::int64_t count, std::uint64_t* words);

std::int64_t count_marks(std::span<const std::uint64_t> words);

// The positions of the set bits of at most tile_words words, in order.
offset_span offsets_of_marks(std::span<const std::uint64_t> words, tile_offsets& room);

// Packs the items of a frame that are at these offsets from item `first`.
void gather_items(const region& items, int frame, std::int64_t first, offset_span offsets, std::byte* output);

// Writes the points, indices or values that are at these offsets from item `first`.
void write_items(const selection& job, int frame, std::int64_t first, offset_span offsets, std::byte* output);

}  // namespace muster::detail
