#include "core/pixel_runs.cuh"
#include "select/in_range.cuh"
#include "threshold/threshold_paths.hpp"

namespace muster::detail {
namespace {

using byte_grid = run_grid<std::uint8_t>;
using byte_run = byte_grid::run;

// 255 in each byte that has its top bit set, and 0 in the others.
__device__ std::uint32_t spread_top_bits(std::uint32_t word) {
  return ((word & chunk::top_bits) >> 7) * UINT8_MAX;
}

template <class Bits>
__device__ byte_run verdicts_of(const pixel_run<Bits, byte_grid::run_pixels>& samples,
                                const key_range& range) {
  byte_run verdicts{};
  if (range.empty) return verdicts;
  const in_range<Bits> passes{bit_range::of(range)};
  if constexpr (sizeof(Bits) == 1) {
#pragma unroll
    for (int index = 0; index < byte_run::word_count; ++index)
      verdicts.words[index] = spread_top_bits(passes.test_word(samples.words[index]));
  } else {
#pragma unroll
    for (int index = 0; index < byte_grid::run_pixels; ++index)
      verdicts.set(index, passes(samples[index]) ? UINT8_MAX : 0);
  }
  return verdicts;
}

__device__ void keep_admitted(byte_run& verdicts, const byte_run& mask) {
#pragma unroll
  for (int index = 0; index < byte_run::word_count; ++index)
    verdicts.words[index] &= __vcmpne4(mask.words[index], 0);
}

template <class Bits>
__global__ void __launch_bounds__(byte_grid::threads) threshold_pixels(byte_grid grid, threshold_job job) {
  const region& image = job.regions.image;
  const region& mask = job.regions.mask;
  wait_for_previous_kernel();  // it may have written the levels
  grid.fill([&](std::int64_t x, std::int64_t y, int frame) {
    const auto samples = pixel_run<Bits, byte_grid::run_pixels>::load(
        reinterpret_cast<const Bits*>(image.row(y, frame)), x, image.width);
    byte_run verdicts = verdicts_of(samples, job.test.range_of(frame));
    if (mask.data != nullptr) {
      keep_admitted(verdicts, byte_run::load(reinterpret_cast<const std::uint8_t*>(mask.row(y, frame)), x,
                                             image.width));
    }
    return verdicts;
  });
}

}  // namespace

void threshold_on_gpu(const call& call, const threshold_job& job) {
  const byte_grid grid{job.regions.output};
  if (job.regions.image.item_size == sizeof(std::uint8_t)) {
    launch(call, threshold_pixels<std::uint8_t>, grid.shape(), grid, job);
  } else if (job.regions.image.item_size == sizeof(std::uint16_t)) {
    launch(call, threshold_pixels<std::uint16_t>, grid.shape(), grid, job);
  } else {
    launch(call, threshold_pixels<std::uint32_t>, grid.shape(), grid, job);
  }
}

}  // namespace muster::detail
