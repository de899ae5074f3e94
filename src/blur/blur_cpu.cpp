// The blur a row at a time: down the columns into a line with mirrored ends, and then along that line.

#include <algorithm>
#include <array>
#include <cstdint>

#include "blur/blur_paths.hpp"
#include "core/work_split.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "blur/blur_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "blur/vector_filter-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

// Either pass. taps[offset][x] is the input that lies `offset` from output x.
template <class Pixel, class Input, class Output>
void filter_line(const blur_filter<max_blur_radius>& filter, int shift, const Input* const* taps, int width,
                 Output* HWY_RESTRICT output) {
#if HWY_TARGET != HWY_SCALAR
  constexpr int lanes = vector_filter<Pixel>::lanes;
  if (width >= lanes) {
    const vector_filter<Pixel> vectors{filter, shift};
    for (int x = 0; x < width - lanes; x += lanes) vectors.apply(taps, x, output);
    vectors.apply(taps, width - lanes, output);
    return;
  }
#endif
  for (int x = 0; x < width; ++x)
    output[x] = filter.apply<Pixel>(filter.radius, shift, [&](int offset) { return taps[offset][x]; });
}

// `line` has the filter's radius to spare at each end.
template <class Pixel>
void blur_rows(const blur_job<Pixel>& job, int frame, int first_row, int end_row, blur_value<Pixel>* line) {
  const int radius = job.filter.radius;
  const int width = job.image.width();
  std::array<const Pixel*, 2 * max_blur_radius + 1> rows;
  std::array<const blur_value<Pixel>*, 2 * max_blur_radius + 1> columns;
  for (int offset = -radius; offset <= radius; ++offset) columns[radius + offset] = line + offset;

  for (int y = first_row; y < end_row; ++y) {
    for (int offset = -radius; offset <= radius; ++offset)
      rows[radius + offset] = job.image.row(mirrored(y + offset, job.image.height()), frame);
    filter_line<Pixel>(job.filter, job.filter.column_shift(), &rows[radius], width, line);
    for (int beyond = 1; beyond <= radius; ++beyond) {
      line[-beyond] = line[mirrored(-beyond, width)];
      line[width - 1 + beyond] = line[mirrored(width - 1 + beyond, width)];
    }
    filter_line<Pixel>(job.filter, job.filter.row_shift(), &columns[radius], width,
                       job.blurred.row(y, frame));
  }
}

template <class Pixel>
void blur(call& call, const blur_job<Pixel>& job) {
  constexpr std::int64_t grain = 1 << 16;
  const int height = job.image.height();
  const auto split =
      work_split::of(call, job.image.batch(), region_of(job.image).frame_items(), grain, height);
  const std::int64_t line_bytes =
      padded_for_worker((job.image.width() + 2 * job.filter.radius) * sizeof(blur_value<Pixel>));
  auto* lines = call.scratch<std::byte>(line_bytes * split.workers);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int part) {
    auto* line = reinterpret_cast<blur_value<Pixel>*>(lines + worker * line_bytes) + job.filter.radius;
    blur_rows(job, frame, split.start(part, height), split.start(part + 1, height), line);
  });
}

void blur_bytes(call& call, const blur_job<std::uint8_t>& job) { blur(call, job); }
void blur_words(call& call, const blur_job<std::uint16_t>& job) { blur(call, job); }

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(blur_bytes);
HWY_EXPORT(blur_words);

void blur_on_cpu(call& call, const blur_job<std::uint8_t>& job) {
  HWY_DYNAMIC_DISPATCH(blur_bytes)(call, job);
}
void blur_on_cpu(call& call, const blur_job<std::uint16_t>& job) {
  HWY_DYNAMIC_DISPATCH(blur_words)(call, job);
}

}  // namespace muster::detail
#endif
