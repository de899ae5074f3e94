#pragma once

// Reads any view as a stream of 16-byte chunks in raster order, with the widest loads that stay inside its
// rows.

#include <cuda_runtime.h>

#include <cstdint>

#include "muster/detail/divider.hpp"
#include "muster/detail/region.hpp"

namespace muster::detail {

inline constexpr int chunk_bytes = 16;

struct alignas(chunk_bytes) chunk {
  static constexpr int word_count = 4;
  std::uint32_t words[word_count];

  // From an aligned address that no thread of the kernel writes.
  __device__ static chunk load(const void* address) {
    const uint4 value = __ldg(static_cast<const uint4*>(address));
    return {{value.x, value.y, value.z, value.w}};
  }

  // One of its samples of type Bits, zero-extended.
  template <class Bits>
  [[nodiscard]] __device__ std::uint32_t sample(int index) const {
    constexpr int per_word = 32 / (8 * sizeof(Bits));
    constexpr unsigned zeros_then_first_byte = 0x4440;
    if constexpr (sizeof(Bits) == 1)
      return __byte_perm(words[index / per_word], 0, zeros_then_first_byte + index % per_word);
    return static_cast<Bits>(words[index / per_word] >> (index % per_word * 8 * sizeof(Bits)));
  }

  // A bit for each byte. `test` takes four bytes, and answers in the top bit of each.
  template <class Test>
  [[nodiscard]] __device__ unsigned test_bytes(const Test& test) const {
    constexpr std::uint32_t gather_top_bits = 0x0020'4081;
    unsigned bits = 0;
#pragma unroll
    for (int index = word_count - 1; index >= 0; --index) {
      bits = __funnelshift_l((test(words[index]) & top_bits) * gather_top_bits, bits, 4);
    }
    return bits;
  }

  [[nodiscard]] __device__ unsigned nonzero_bytes() const {
    return test_bytes([](std::uint32_t word) { return ((word & ~top_bits) + ~top_bits) | word; });
  }

  static constexpr std::uint32_t top_bits = 0x8080'8080;
  static constexpr std::uint32_t in_every_byte = 0x0101'0101;
};

class chunk_stream {
 public:
  explicit chunk_stream(const region& view)
      : data_(reinterpret_cast<const std::uint8_t*>(view.data)),
        row_stride_(view.row_stride),
        frame_stride_(view.frame_stride),
        frame_bytes_(view.frame_items() * view.item_size),
        rows_(view.flattened().row_bytes()),
        one_aligned_row_(view.rows_touch() && reinterpret_cast<std::uintptr_t>(data_) % chunk_bytes == 0 &&
                         (view.batch == 1 || frame_stride_ % chunk_bytes == 0)) {}

  [[nodiscard]] __host__ __device__ bool exists() const { return data_ != nullptr; }
  [[nodiscard]] __host__ __device__ std::int64_t frame_bytes() const { return frame_bytes_; }

  // Whether each frame is one run of aligned chunks, which needs far fewer instructions and registers.
  [[nodiscard]] __host__ __device__ bool is_plain() const { return one_aligned_row_; }

  // Loads the chunks at `first`, `first + step` and so on, all in flight together. If Plain, both are
  // multiples of 16. Bytes past the frame's end are zero.
  template <bool Plain, int Count>
  __device__ void load(int frame, std::int64_t first, std::int64_t step, chunk (&chunks)[Count]) const {
    const std::uint8_t* start = data_ + frame * frame_stride_;
    pending loads[Count];
#pragma unroll
    for (int index = 0; index < Count; ++index) loads[index] = begin<Plain>(start, first + index * step);
#pragma unroll
    for (int index = 0; index < Count; ++index)
      chunks[index] = finish(start, first + index * step, loads[index]);
  }

  // The 16 bytes from any position on.
  [[nodiscard]] __device__ chunk load_at(int frame, std::int64_t position) const {
    const std::uint8_t* start = data_ + frame * frame_stride_;
    return finish(start, position, begin<false>(start, position));
  }

  [[nodiscard]] __device__ std::uint8_t byte_at(int frame, std::int64_t position) const {
    const auto [y, x] = rows_.divide(position);
    return data_[frame * frame_stride_ + y * row_stride_ + x];
  }

 private:
  static constexpr int not_inside_a_row = -1;

  // The aligned chunks that hold the wanted one, which starts `shift` bytes into them.
  struct pending {
    chunk low;
    chunk high;
    int shift;
  };

  template <bool Plain>
  __device__ pending begin(const std::uint8_t* start, std::int64_t position) const {
    if (Plain) {
      const bool whole = position + chunk_bytes <= frame_bytes_;
      return {whole ? chunk::load(start + position) : chunk{}, {}, whole ? 0 : not_inside_a_row};
    }
    const auto [y, x] = rows_.divide(position);
    const std::uint8_t* address = start + y * row_stride_ + x;
    const auto shift = static_cast<int>(reinterpret_cast<std::uintptr_t>(address) % chunk_bytes);
    const int span = shift == 0 ? chunk_bytes : 2 * chunk_bytes;
    const bool inside = position < frame_bytes_ && x >= shift && x - shift + span <= rows_.divisor();
    pending load{{}, {}, inside ? shift : not_inside_a_row};
    if (inside) load.low = chunk::load(address - shift);
    if (inside && shift != 0) load.high = chunk::load(address - shift + chunk_bytes);
    return load;
  }

  __device__ chunk finish(const std::uint8_t* start, std::int64_t position, const pending& load) const {
    if (load.shift == 0) return load.low;
    if (load.shift == not_inside_a_row) return position < frame_bytes_ ? gather(start, position) : chunk{};
    // A row has one shift, so a warp mostly takes one branch.
    if (load.shift < 8) return load.shift < 4 ? shifted<0>(load) : shifted<1>(load);
    return load.shift < 12 ? shifted<2>(load) : shifted<3>(load);
  }

  template <int Words>
  __device__ static chunk shifted(const pending& load) {
    const auto word = [&](int index) {
      return index < chunk::word_count ? load.low.words[index] : load.high.words[index - chunk::word_count];
    };
    chunk result;
#pragma unroll
    for (int index = 0; index < chunk::word_count; ++index) {
      result.words[index] = __funnelshift_r(word(Words + index), word(Words + index + 1), 8 * load.shift);
    }
    return result;
  }

  // Byte by byte, for the chunks at a row's ends.
  __device__ chunk gather(const std::uint8_t* start, std::int64_t position) const {
    const auto [y, x] = rows_.divide(position);
    const std::uint8_t* address = start + y * row_stride_ + x;
    const std::int64_t gap = row_stride_ - rows_.divisor();
    const auto within_chunk = [](std::int64_t bytes) {
      return static_cast<int>(smaller<std::int64_t>(bytes, chunk_bytes));
    };
    const int count = within_chunk(frame_bytes_ - position);
    const int row_length = within_chunk(rows_.divisor());
    int row_end = within_chunk(rows_.divisor() - x);
    chunk result{};
    // Rolled, since it is rare and would otherwise set every kernel's register count.
#pragma unroll 1
    for (int first = 0; first < chunk_bytes; first += 4) {
      std::uint32_t word = 0;
#pragma unroll
      for (int byte = 0; byte < 4; ++byte, ++address) {
        if (first + byte == row_end) {
          address += gap;
          row_end += row_length;
        }
        if (first + byte < count) word += std::uint32_t{__ldg(address)} << 8 * byte;
      }
      result = {{result.words[1], result.words[2], result.words[3], word}};
    }
    return result;
  }

  const std::uint8_t* data_;
  std::int64_t row_stride_;
  std::int64_t frame_stride_;
  std::int64_t frame_bytes_;
  divider rows_;
  bool one_aligned_row_;
};

}  // namespace muster::detail
