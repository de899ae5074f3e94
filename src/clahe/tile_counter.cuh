#pragma once

// One block's share of a tile's histogram: some of its rows, and at 16 bits a slice of the levels. At 8 bits
// each lane has a copy of the counters, so that a flat tile costs the same as noise.

#include <cstdint>

#include "clahe/clahe_paths.hpp"
#include "core/pixel_runs.cuh"
#include "muster/detail/warp.cuh"

namespace muster::detail {

struct tile_plan {
  int parts;   // blocks that share a tile's rows
  int slices;  // blocks that share its levels
  int slice_levels;

  // One more level takes the pixels that don't count, which costs less than a branch.
  [[nodiscard]] __host__ __device__ unsigned counter_quads(int copies) const {
    return divide_up(static_cast<unsigned>((slice_levels + 1) * copies), 4);
  }
};

template <class Pixel>
class tile_counter {
 public:
  static constexpr int copies = sizeof(Pixel) == 1 ? warp_size : 1;

  __device__ tile_counter(const clahe_job<Pixel>& job, const tile_plan& plan, std::uint32_t* counters)
      : job_(job), counters_(counters), levels_(plan.slice_levels) {
    const auto [share, slice] = place_of(blockIdx.x, plan.slices);
    const auto [number, part] = place_of(share, plan.parts);
    const auto [frame, tile] = place_of(number, job.tiles());
    const auto [tile_y, tile_x] = place_of(tile, job.across.tiles);
    const int rows = divide_up(job.down.length, plan.parts);
    first_level_ = slice * levels_;
    output_ = job.counts + std::int64_t{number} * level_count<Pixel> + first_level_;
    frame_ = frame;
    left_ = tile_x * job.across.length;
    top_ = tile_y * job.down.length + part * rows;
    rows_ = larger(smaller(rows, job.down.length - part * rows), 0);
  }

  __device__ void clear(const tile_plan& plan) const {
    for (unsigned index = threadIdx.x; index < plan.counter_quads(copies); index += blockDim.x)
      reinterpret_cast<uint4*>(counters_)[index] = {};
  }

  __device__ void count() const {
    const int right = left_ + job_.across.length;
    const int width = job_.image.width();
    if (left_ < width) count_runs(smaller(right, width));
    if (right > width) count_mirrored_columns(larger(left_, width), right);
  }

  __device__ void merge() const {
    for (unsigned level = threadIdx.x; level < levels_; level += blockDim.x) {
      std::uint32_t total = 0;
      // Each lane starts at a different copy, and so in a different bank.
#pragma unroll 8
      for (int copy = 0; copy < copies; ++copy)
        total += counters_[level * copies + (copy + lane_index()) % copies];
      if (total != 0)
        atomicAdd(output_ + level, total);  // other blocks add too; the next kernel reads the sum
    }
  }

 private:
  static constexpr int run_pixels = run_grid<Pixel>::run_pixels;
  using run = pixel_run<Pixel, run_pixels>;
  using mask_run = pixel_run<std::uint8_t, run_pixels>;

  // Other warps share the counter; the kernel's barriers do the ordering.
  __device__ void add(Pixel pixel, bool admitted = true) const {
    const std::uint32_t level = sizeof(Pixel) == 1 ? pixel : smaller(pixel - first_level_, levels_);
    atomicAdd(counters_ + (admitted ? level : levels_) * copies + lane_index() % copies, 1);
  }

  // Calls visit(column, y) for the thread's share of so many columns of the block's rows.
  template <class Visit>
  __device__ void for_own_cells(unsigned columns, const Visit& visit) const {
    const unsigned step_x = blockDim.x % columns;
    const unsigned step_y = blockDim.x / columns;
    unsigned column = threadIdx.x % columns;
    for (unsigned row = threadIdx.x / columns; row < rows_; row += step_y) {
      visit(static_cast<int>(column), mirrored(top_ + static_cast<int>(row), job_.image.height()));
      column += step_x;
      if (column >= columns) {
        column -= columns;
        ++row;
      }
    }
  }

  __device__ void count_runs(int right) const {
    const int width = job_.image.width();
    const bool all_aligned = pixels_past_alignment(job_.image.row(0, frame_) + left_) == 0 &&
                             job_.image.row_stride() % chunk_bytes == 0;
    const int runs = divide_up(right - left_ + (all_aligned ? 0 : run_pixels - 1), run_pixels);
    for_own_cells(runs, [&](int column, int y) {
      const Pixel* row = job_.image.row(y, frame_);
      const int x = left_ + column * run_pixels - pixels_past_alignment(row + left_);
      const run pixels = run::load(row, x, width);
      const auto [first, end] = run::inside(x - left_, right - left_);
      unsigned admitted = (1U << larger(end, 0)) - 1 & ~0U << first;
      if (job_.mask.data() != nullptr)
        admitted &= admitted_by(mask_run::load(job_.mask.row(y, frame_), x, width));
      if (admitted == (1U << run_pixels) - 1) {
#pragma unroll
        for (int index = 0; index < run_pixels; ++index) add(pixels[index]);
      } else {
#pragma unroll
        for (int index = 0; index < run_pixels; ++index) add(pixels[index], (admitted >> index & 1) != 0);
      }
    });
  }

  __device__ static unsigned admitted_by(const mask_run& mask) {
    chunk bytes{};
    memcpy(bytes.words, mask.words, sizeof mask.words);
    return bytes.nonzero_bytes();
  }

  __device__ void count_mirrored_columns(int first, int end) const {
    for_own_cells(end - first, [&](int column, int y) {
      const int x = mirrored(first + column, job_.image.width());
      if (job_.mask.data() == nullptr || job_.mask(x, y, frame_) != 0) add(job_.image(x, y, frame_));
    });
  }

  const clahe_job<Pixel>& job_;
  std::uint32_t* counters_;
  std::uint32_t levels_;
  std::uint32_t first_level_;
  std::uint32_t* output_;
  int frame_;
  int left_;
  int top_;
  unsigned rows_;
};

}  // namespace muster::detail
