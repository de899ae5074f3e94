// After the histogram, one kernel makes each frame's table and another looks the pixels up.

#include "core/pixel_runs.cuh"
#include "equalize/equalize_paths.hpp"
#include "histogram/bin_scan.cuh"

namespace muster::detail {
namespace {

// The pixels of some levels, and those of the lowest level that has any.
struct level_sums {
  static constexpr int count_bits = 40;
  static_assert(max_items < std::int64_t{1} << count_bits);

  std::uint64_t pixels;
  std::uint64_t lowest;  // that level's count, below bits that are greater the lower the level is

  __device__ static level_sums of(int level, std::uint64_t count) {
    const std::uint64_t depth = level_count<std::uint16_t> - level;
    return {count, count == 0 ? 0 : depth << count_bits | count};
  }

  [[nodiscard]] __device__ std::uint64_t lowest_count() const {
    return lowest % (std::uint64_t{1} << count_bits);
  }

  __device__ friend level_sums operator+(const level_sums& a, const level_sums& b) {
    return {a.pixels + b.pixels, larger(a.lowest, b.lowest)};
  }
};

template <class Pixel>
__global__ void __launch_bounds__(most_scan_threads)
    fill_equalize_tables(equalize_job<Pixel> job, int parts) {
  __shared__ scan_storage<level_sums> sums;
  let_next_kernel_start();
  wait_for_previous_kernel();  // it wrote the counts
  const int frame = place_of(blockIdx.x, parts).frame;
  const std::uint64_t* counts = job.counts.row(0, frame);
  const bin_scan scan{level_count<Pixel>, parts, sums,
                      [=](int level) { return level_sums::of(level, counts[level]); }};
  const equalizer<Pixel> rule{scan.total().pixels, scan.total().lowest_count()};
  Pixel* table = job.table(frame);
  scan.for_each([&](int level, const level_sums& /*before*/, const level_sums& through) {
    table[level] = rule(level, through.pixels);
  });
}

template <class Pixel>
__global__ void __launch_bounds__(run_grid<Pixel>::threads)
    look_up_pixels(run_grid<Pixel> grid, equalize_job<Pixel> job) {
  using run = typename run_grid<Pixel>::run;
  const region& image = job.regions.image;
  wait_for_previous_kernel();  // it wrote the tables
  grid.fill([&](std::int64_t x, std::int64_t y, int frame) {
    const run pixels = run::load(reinterpret_cast<const Pixel*>(image.row(y, frame)), x, image.width);
    const Pixel* table = job.table(frame);
    run mapped{};
#pragma unroll
    for (int index = 0; index < run_grid<Pixel>::run_pixels; ++index) mapped.set(index, table[pixels[index]]);
    return mapped;
  });
}

template <class Pixel>
void equalize(const call& call, const equalize_job<Pixel>& job) {
  const run_grid<Pixel> grid{job.regions.output};
  const int parts = scan_parts(call, job.counts.batch(), level_count<Pixel>);
  launch(call, fill_equalize_tables<Pixel>, scan_shape(job.counts.batch(), level_count<Pixel>, parts), job,
         parts);
  launch(call, look_up_pixels<Pixel>, grid.shape(), grid, job);
}

}  // namespace

void equalize_on_gpu(const call& call, const equalize_job<std::uint8_t>& job) { equalize(call, job); }
void equalize_on_gpu(const call& call, const equalize_job<std::uint16_t>& job) { equalize(call, job); }

}  // namespace muster::detail
