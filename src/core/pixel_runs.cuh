#pragma once

// Runs of a row's pixels, for kernels that may work in place and so can't read through a chunk_stream.

#include <cstdint>
#include <cstring>

#include "muster/detail/chunks.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {

// How far past a multiple of 16 bytes a pixel lies, in pixels.
template <class Bits>
__device__ int pixels_past_alignment(const Bits* pixel) {
  return static_cast<int>(reinterpret_cast<std::uintptr_t>(pixel) % chunk_bytes / sizeof(Bits));
}

template <class Bits, int Count>
struct pixel_run {
  static constexpr int per_word = 32 / (8 * sizeof(Bits));
  static constexpr int word_count = Count / per_word;

  std::uint32_t words[word_count];

  [[nodiscard]] __device__ Bits operator[](int index) const {
    return static_cast<Bits>(words[index / per_word] >> shift_of(index));
  }

  // The pixel was zero.
  __device__ void set(int index, Bits value) {
    words[index / per_word] |= std::uint32_t{value} << shift_of(index);
  }

  // The pixels from x on, with zeros for those outside the row. A run that starts at a multiple of 16 bytes
  // reads no pixel but its own.
  __device__ static pixel_run load(const Bits* row, std::int64_t x, std::int64_t width) {
    const auto [first, end] = inside(x, width);
    if (first == 0 && end == Count && pixels_past_alignment(row + x) == 0) return load_aligned(row + x);
    if (x >= per_word && x + Count + per_word <= width) return load_shifted(row + x);
    pixel_run run{};
#pragma unroll
    for (int index = 0; index < Count; ++index) {
      if (index >= first && index < end) run.set(index, row[x + index]);
    }
    return run;
  }

  // Writes the pixels that lie inside the row. The run is 16 bytes long, and starts at a multiple of that.
  __device__ void store(Bits* row, std::int64_t x, std::int64_t width) const {
    static_assert(word_count == chunk::word_count);
    const auto [first, end] = inside(x, width);
    if (first == 0 && end == Count) {
      *reinterpret_cast<uint4*>(row + x) = {words[0], words[1], words[2], words[3]};
      return;
    }
#pragma unroll
    for (int index = 0; index < Count; ++index) {
      if (index >= first && index < end) row[x + index] = (*this)[index];
    }
  }

  struct index_range {
    int first;
    int end;
  };

  // The indices of the run at x that lie from 0 up to `width`.
  __device__ static index_range inside(std::int64_t x, std::int64_t width) {
    return {static_cast<int>(larger<std::int64_t>(-x, 0)),
            static_cast<int>(smaller<std::int64_t>(width - x, Count))};
  }

  __device__ static int shift_of(int index) { return index % per_word * 8 * static_cast<int>(sizeof(Bits)); }

  __device__ static pixel_run load_aligned(const Bits* pixels) {
    pixel_run run;
    if constexpr (word_count == 2) {
      const uint2 pair = *reinterpret_cast<const uint2*>(pixels);
      memcpy(run.words, &pair, sizeof pair);
    } else {
#pragma unroll
      for (int index = 0; index < word_count; index += chunk::word_count) {
        const uint4 quad = reinterpret_cast<const uint4*>(pixels)[index / chunk::word_count];
        memcpy(run.words + index, &quad, sizeof quad);
      }
    }
    return run;
  }

  // By whole words, which reach up to four bytes past either end.
  __device__ static pixel_run load_shifted(const Bits* pixels) {
    const auto excess = static_cast<int>(reinterpret_cast<std::uintptr_t>(pixels) % sizeof(std::uint32_t));
    const auto* whole =
        reinterpret_cast<const std::uint32_t*>(reinterpret_cast<const std::byte*>(pixels) - excess);
    pixel_run run;
#pragma unroll
    for (int index = 0; index < word_count; ++index)
      run.words[index] = __funnelshift_r(whole[index], whole[index + 1], 8 * excess);
    return run;
  }
};

// A thread for each aligned 16 bytes of an output's rows, in raster order over the whole batch.
template <class Pixel>
class run_grid {
 public:
  static constexpr int threads = 256;
  static constexpr int run_pixels = chunk_bytes / sizeof(Pixel);
  using run = pixel_run<Pixel, run_pixels>;

  explicit run_grid(const region& output)
      : output_(output), rows_(runs_per_row(output)), frames_(output.height) {}

  // The kernel calls wait_for_previous_kernel.
  [[nodiscard]] launch_shape shape() const {
    return {.blocks = divide_up(rows_.divisor() * output_.height * output_.batch, threads),
            .threads = threads,
            .starts_early = true};
  }

  // Stores make(x, y, frame), if the thread has a run. A row's first run may start at a negative x.
  template <class Make>
  __device__ void fill(const Make& make) const {
    const auto [row_number, column] = rows_.divide(std::int64_t{blockIdx.x} * threads + threadIdx.x);
    const auto [frame, y] = frames_.divide(row_number);
    if (frame >= output_.batch) return;
    auto* row = reinterpret_cast<Pixel*>(output_.row(y, static_cast<int>(frame)));
    const std::int64_t x = column * run_pixels - pixels_past_alignment(row);
    if (x < output_.width) make(x, y, static_cast<int>(frame)).store(row, x, output_.width);
  }

 private:
  // As many as any row needs, wherever it starts.
  static std::int64_t runs_per_row(const region& output) {
    const auto offsets = reinterpret_cast<std::uintptr_t>(output.data) |
                         static_cast<std::uintptr_t>(output.height > 1 ? output.row_stride : 0) |
                         static_cast<std::uintptr_t>(output.batch > 1 ? output.frame_stride : 0);
    return divide_up(output.width + (offsets % chunk_bytes == 0 ? 0 : run_pixels - 1), run_pixels);
  }

  region output_;
  divider rows_;
  divider frames_;
};

}  // namespace muster::detail
