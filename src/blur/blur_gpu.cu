// An ordinary blur is one kernel, whose blocks filter a tile's columns into shared memory and its rows from
// there. A wide one, or one of a thin image, takes a kernel for each pass and an image between them.

#include <algorithm>
#include <cstdint>

#include "blur/blur_paths.hpp"
#include "core/pixel_grid.cuh"
#include "muster/detail/launch.cuh"

namespace muster::detail {
namespace {

// In each pass a thread makes `span` values in a line, from a window that it holds in registers.
constexpr int span = 16;
constexpr int tile_columns = 256;

template <class Pixel, int Reach>
class blur_tile {
 public:
  // The tile's other columns only feed these.
  static constexpr int width = (tile_columns - 2 * Reach) / span * span;

  __device__ void find_rows(const image_view<const Pixel>& image, int top) {
    const auto row = static_cast<int>(threadIdx.x);
    if (row < window) row_offsets_[row] = mirrored(top - Reach + row, image.height()) * image.row_stride();
  }

  __device__ void filter_columns(const image_view<const Pixel>& image, const blur_filter<Reach>& filter,
                                 int left, int frame) {
    const auto column = static_cast<int>(threadIdx.x);
    const auto* first =
        reinterpret_cast<const std::byte*>(&image(mirrored(left - Reach + column, image.width()), 0, frame));
    filter_line(
        filter, filter.column_shift(),
        [&](int row) { return __ldg(reinterpret_cast<const Pixel*>(first + row_offsets_[row])); },
        [&](int row, std::uint32_t value) { values_[row][column] = value; });
  }

  __device__ void filter_rows(const blur_filter<Reach>& filter) {
    const auto row = static_cast<int>(threadIdx.x % span);
    const int first = static_cast<int>(threadIdx.x) - row;
    if (first >= width) return;
    filter_line(
        filter, filter.row_shift(), [&](int column) { return values_[row][first + column]; },
        [&](int column, std::uint32_t value) { results_[row][first + column] = static_cast<Pixel>(value); });
  }

  // A warp writes neighbouring pixels, so no alignment is slower than another.
  __device__ void write(const image_view<Pixel>& blurred, int left, int top, int frame) const {
    const auto column = static_cast<int>(threadIdx.x);
    if (column >= smaller(width, blurred.width() - left)) return;
    auto* place = reinterpret_cast<std::byte*>(&blurred(left + column, top, frame));
    const int rows = blurred.height() - top;
#pragma unroll
    for (int row = 0; row < span; ++row, place += blurred.row_stride()) {
      if (row < rows) *reinterpret_cast<Pixel*>(place) = results_[row][column];
    }
  }

 private:
  static constexpr int window = span + 2 * Reach;

  template <class Read, class Write>
  __device__ static void filter_line(const blur_filter<Reach>& filter, int shift, const Read& read,
                                     const Write& write) {
    std::uint32_t line[window];
#pragma unroll
    for (int index = 0; index < window; ++index) line[index] = read(index);
#pragma unroll
    for (int index = 0; index < span; ++index) {
      const auto near = [&](int offset) { return line[index + Reach + offset]; };
      write(index, filter.template apply<Pixel>(Reach, shift, near));
    }
  }

  // Rows are padded so that the threads of filter_rows, which go down a column, use different banks.
  alignas(16) std::int64_t row_offsets_[window];
  std::uint32_t values_[span][tile_columns + 1];
  alignas(16) Pixel results_[span][tile_columns + 16 / sizeof(Pixel)];
};

template <class Pixel, int Reach>
__global__ void __launch_bounds__(tile_columns)
    blur_tiles(image_view<const Pixel> image, image_view<Pixel> blurred, blur_filter<Reach> filter,
               int tiles_across, int tiles_per_frame) {
  __shared__ blur_tile<Pixel, Reach> tile;
  const auto [frame, place] = place_of(blockIdx.x, tiles_per_frame);
  const auto [tile_y, tile_x] = place_of(place, tiles_across);
  const int left = tile_x * blur_tile<Pixel, Reach>::width;
  const int top = tile_y * span;
  tile.find_rows(image, top);
  __syncthreads();  // the rows' offsets are in before anyone loads
  tile.filter_columns(image, filter, left, frame);
  __syncthreads();  // every column is filtered before any row is
  tile.filter_rows(filter);
  __syncthreads();  // the results are in before other threads write them out
  tile.write(blurred, left, top, frame);
}

template <class Pixel>
__global__ void blur_columns(pixel_grid grid, const __grid_constant__ blur_job<Pixel> job,
                             image_view<blur_value<Pixel>> values) {
  grid.for_each([&](int x, int y, int frame) {
    const auto near = [&](int offset) { return job.image(x, mirrored(y + offset, values.height()), frame); };
    values(x, y, frame) =
        job.filter.template apply<Pixel>(job.filter.radius, job.filter.column_shift(), near);
  });
}

template <class Pixel>
__global__ void blur_rows(pixel_grid grid, const __grid_constant__ blur_job<Pixel> job,
                          image_view<blur_value<Pixel>> values) {
  grid.for_each([&](int x, int y, int frame) {
    const auto near = [&](int offset) { return values(mirrored(x + offset, values.width()), y, frame); };
    job.blurred(x, y, frame) =
        job.filter.template apply<Pixel>(job.filter.radius, job.filter.row_shift(), near);
  });
}

template <class Pixel>
void blur_in_two_passes(call& call, const blur_job<Pixel>& job) {
  const std::int64_t pixels = region_of(job.image).frame_items() * job.image.batch();
  const image_view<blur_value<Pixel>> values{call.scratch<blur_value<Pixel>>(pixels), memory_kind::device,
                                             job.image.extent()};
  const pixel_grid grid{job.image.extent()};
  launch(call, blur_columns<Pixel>, grid.shape(), grid, job, values);
  launch(call, blur_rows<Pixel>, grid.shape(), grid, job, values);
}

// Does nothing and returns false if the filter is wider than Reach, or the tiles would be mostly empty.
template <int Reach, class Pixel>
bool blur_in_tiles(const call& call, const blur_job<Pixel>& job) {
  constexpr int fewest_pixels_per_tile = 256;
  const int tiles_across = divide_up(job.image.width(), blur_tile<Pixel, Reach>::width);
  const std::int64_t tiles = std::int64_t{tiles_across} * divide_up(job.image.height(), span);
  if (job.filter.radius > Reach || region_of(job.image).frame_items() < tiles * fewest_pixels_per_tile)
    return false;
  blur_filter<Reach> filter{job.filter.radius, job.filter.bits};
  std::copy_n(job.filter.weights, Reach + 1, filter.weights);
  launch(call, blur_tiles<Pixel, Reach>, {tiles * job.image.batch(), tile_columns}, job.image, job.blurred,
         filter, tiles_across, static_cast<int>(tiles));
  return true;
}

template <class Pixel>
void blur(call& call, const blur_job<Pixel>& job) {
  if (!blur_in_tiles<3>(call, job) && !blur_in_tiles<6>(call, job) && !blur_in_tiles<12>(call, job) &&
      !blur_in_tiles<24>(call, job)) {
    blur_in_two_passes(call, job);
  }
}

}  // namespace

void blur_on_gpu(call& call, const blur_job<std::uint8_t>& job) { blur(call, job); }
void blur_on_gpu(call& call, const blur_job<std::uint16_t>& job) { blur(call, job); }

}  // namespace muster::detail
