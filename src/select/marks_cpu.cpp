#include "select/marks_cpu.hpp"

#include <algorithm>
#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "select/marks_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/lane_bits-inl.hpp"
#include "select/outside_range-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

constexpr int bits_per_byte = 8;
constexpr int byte_values = 256;

// Joins groups of bits into words, since rows end anywhere within a word.
class bit_writer {
 public:
  explicit bit_writer(std::uint64_t* words) : words_(words) {}

  // The bits after the first `count`, from 1 to 64, are zero.
  HWY_INLINE void append(std::uint64_t bits, int count) {
    pending_ |= bits << used_;
    if (used_ + count >= bits_per_word) {
      *words_++ = pending_;
      pending_ = bits >> 1 >> (bits_per_word - 1 - used_);  // in two steps, since a shift by 64 is undefined
    }
    used_ = (used_ + count) & (bits_per_word - 1);
  }

  HWY_INLINE void finish() {
    if (used_ != 0) *words_ = pending_;
  }

 private:
  std::uint64_t* words_;
  std::uint64_t pending_ = 0;
  int used_ = 0;
};

// key_range::contains for 64 samples.
template <class Bits>
HWY_INLINE std::uint64_t word_in_range(const Bits* samples, const key_range& range) {
  const word_tag<Bits> tag;
  std::uint64_t outside = 0;
  for (std::size_t lane = 0; lane < bits_per_word; lane += hn::Lanes(tag))
    outside |= lane_bits(tag, outside_range(tag, samples + lane, range)) << lane;
  return ~outside;
}

template <class Bits>
HWY_INLINE std::uint64_t word_of_marks(const Bits* samples, const std::uint8_t* mask, std::int64_t x,
                                       const key_range& range) {
  const std::uint64_t word = word_in_range(samples + x, range);
  return mask == nullptr ? word : word & word_in_range(mask + x, nonzero_bytes);
}

// The marks of the last few samples before `end`.
template <class Bits>
HWY_INLINE std::uint64_t last_marks(const Bits* samples, const std::uint8_t* mask, std::int64_t end,
                                    int count, const key_range& range) {
  if (end >= bits_per_word) {
    return word_of_marks(samples, mask, end - bits_per_word, range) >> (bits_per_word - count);
  }
  std::uint64_t word = 0;
  for (std::int64_t x = end - 1; x >= end - count; --x) {
    const std::uint64_t admitted = mask == nullptr || mask[x] != 0 ? 1 : 0;
    word = 2 * word + (admitted & static_cast<std::uint64_t>(range.contains(load_bits<Bits>(samples + x))));
  }
  return word;
}

// The range comes by value, so that the compiler knows that the stores leave it alone.
template <class Bits>
void mark_rows(const masked_region& input, const key_range range, int frame, std::int64_t first,
               std::int64_t count, bit_writer marks) {
  const std::int64_t width = input.items.width;
  for (std::int64_t x = first % width, y = first / width; count > 0; x = 0, ++y) {
    const auto* samples = reinterpret_cast<const Bits*>(input.items.row(y, frame));
    const auto* mask = input.mask.data == nullptr
                           ? nullptr
                           : reinterpret_cast<const std::uint8_t*>(input.mask.row(y, frame));
    const std::int64_t end = std::min(width, x + count);
    count -= end - x;
    for (; x + bits_per_word <= end; x += bits_per_word) {
      marks.append(word_of_marks(samples, mask, x, range), bits_per_word);
    }
    if (const auto rest = static_cast<int>(end - x); rest != 0) {
      marks.append(last_marks(samples, mask, end, rest, range), rest);
    }
  }
  marks.finish();
}

void mark_samples(const masked_region& input, const key_range& range, int frame, std::int64_t first,
                  std::int64_t count, std::uint64_t* words) {
  if (input.items.item_size == sizeof(std::uint8_t)) {
    mark_rows<std::uint8_t>(input, range, frame, first, count, bit_writer{words});
  } else if (input.items.item_size == sizeof(std::uint16_t)) {
    mark_rows<std::uint16_t>(input, range, frame, first, count, bit_writer{words});
  } else {
    mark_rows<std::uint32_t>(input, range, frame, first, count, bit_writer{words});
  }
}

std::int64_t count_set_bits(std::span<const std::uint64_t> words) {
  std::int64_t count = 0;
  for (const std::uint64_t word : words) count += std::popcount(word);
  return count;
}

// For each byte, the positions of its set bits.
alignas(16) constexpr auto positions_in_byte = [] {
  std::array<std::array<std::uint16_t, bits_per_byte>, byte_values> table{};
  for (unsigned byte = 0; byte < byte_values; ++byte) {
    for (unsigned rest = byte, found = 0; rest != 0; rest &= rest - 1) {
      table[byte][found++] = static_cast<std::uint16_t>(std::countr_zero(rest));
    }
  }
  return table;
}();

// Both forms write a fixed number of offsets, and let later ones replace the excess. A loop that stopped at
// the last bit would be mispredicted once for each word.
constexpr int few_bits = 4;

HWY_INLINE void list_few_bits(std::uint64_t word, int base, std::uint16_t* offsets) {
  for (int index = 0; index < few_bits; ++index, word &= word - 1) {
    offsets[index] = static_cast<std::uint16_t>(base + std::countr_zero(word));
  }
}

HWY_INLINE void list_many_bits(std::uint64_t word, int base, std::uint16_t* offsets) {
  const hn::CappedTag<std::uint16_t, bits_per_byte> tag;
  auto start = hn::Set(tag, static_cast<std::uint16_t>(base));
  for (int shift = 0; shift < bits_per_word; shift += bits_per_byte) {
    const std::uint64_t byte = (word >> shift) % byte_values;
    for (std::size_t lane = 0; lane < bits_per_byte; lane += hn::Lanes(tag)) {
      hn::StoreU(hn::Add(hn::Load(tag, &positions_in_byte[byte][lane]), start), tag, offsets + lane);
    }
    offsets += std::popcount(byte);
    start = hn::Add(start, hn::Set(tag, bits_per_byte));
  }
}

std::size_t list_set_bits(std::span<const std::uint64_t> words, std::uint16_t* offsets) {
  std::uint64_t occupied = 0;
  for (std::size_t index = words.size(); index-- > 0;) occupied = 2 * occupied + (words[index] != 0 ? 1 : 0);

  std::size_t found = 0;
  for (; occupied != 0; occupied &= occupied - 1) {
    const int index = std::countr_zero(occupied);
    const std::uint64_t word = words[index];
    const int count = std::popcount(word);
    if (count <= few_bits) {
      list_few_bits(word, index * bits_per_word, offsets + found);
    } else {
      list_many_bits(word, index * bits_per_word, offsets + found);
    }
    found += count;
  }
  return found;
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(mark_samples);
HWY_EXPORT(count_set_bits);
HWY_EXPORT(list_set_bits);

void mark_keys(const masked_region& input, const key_range& range, int frame, std::int64_t first,
               std::int64_t count, std::uint64_t* words) {
  HWY_DYNAMIC_DISPATCH(mark_samples)(input, range, frame, first, count, words);
}

std::int64_t count_marks(std::span<const std::uint64_t> words) {
  return HWY_DYNAMIC_DISPATCH(count_set_bits)(words);
}

offset_span offsets_of_marks(std::span<const std::uint64_t> words, tile_offsets& room) {
  return {room.data(), HWY_DYNAMIC_DISPATCH(list_set_bits)(words, room.data())};
}

}  // namespace muster::detail
#endif
