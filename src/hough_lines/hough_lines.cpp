#include "muster/hough_lines.hpp"

#include "core/backend.hpp"
#include "core/message.hpp"
#include "core/option_checks.hpp"
#include "hough_lines/hough_lines_paths.hpp"
#include "line_grid/checked_space.hpp"

namespace muster {
namespace detail {
namespace {

voters checked_voters(const call& call, image_view<const std::uint8_t> edges, const mask_view& mask) {
  call.check_image("edges", region_of(edges));
  return {.edges = edges, .mask = call.check_mask(mask, region_of(edges), true)};
}

voters checked_voters(const call& call, list_view<const point> points, extent size, const mask_view& mask) {
  call.check_extent("size", size);
  call.check("points", points.raw(), size.batch);
  if (points.capacity() > max_hough_points) {
    call.fail(error_code::too_large,
              message("points has a capacity of ", points.capacity(), "; the most is ", max_hough_points));
  }
  const region image{.width = size.width, .height = size.height, .batch = size.batch};
  return {.listed = true, .points = points, .mask = call.check_mask(mask, image, true)};
}

// Output is a region or a raw_list.
template <class Output>
void check_apart(const call& call, const char* name, const Output& output, const voters& input) {
  call.check_apart(name, output, "edges", region_of(input.edges));
  call.check_apart(name, output, "points", input.points.raw().items);
  call.check_apart(name, output, "points", input.points.raw().state_region());
  call.check_apart(name, output, "options.mask", region_of(input.mask));
}

void check_accumulator(const call& call, const bin_counts_view& accumulator, const line_space& space) {
  call.check("accumulator", accumulator, accumulator.channels(), space.image().batch);
  if (accumulator.bins() != space.rho_bins() || accumulator.channels() != space.angles()) {
    call.fail(error_code::invalid_argument,
              message("accumulator has ", accumulator.bins(), " bins and ", accumulator.channels(),
                      " channels, but the grid has ", space.rho_bins(), " rho bins and ", space.angles(),
                      " angles; see line_space"));
  }
}

template <class Options>
wanted_lines checked_lines(const call& call, list_view<line> lines, int batch, const Options& options) {
  call.check("lines", lines.raw(), batch);
  check_not_negative(call, "options.votes", options.votes);
  check_not_negative(call, "options.min_distance", options.min_distance);
  return {lines, static_cast<std::uint64_t>(options.votes), options.min_distance,
          checked_count(call, options.count)};
}

void run(call& call, const lines_job& job) {
  if (job.space.image().batch == 0) return;
  if (!call.on_gpu()) {
    hough_lines_on_cpu(call, job);
  } else if constexpr (has_cuda) {
    hough_lines_on_gpu(call, job);
  }
}

void find_lines(call& call, const voters& input, extent size, list_view<line> lines,
                const hough_lines_options& options) {
  const lines_job job{.space = checked_space(call, size, options.grid),
                      .input = input,
                      .lines = checked_lines(call, lines, size.batch, options)};
  check_apart(call, "lines", lines.raw(), input);
  run(call, job);
}

void accumulate(call& call, const voters& input, extent size, bin_counts_view accumulator,
                const hough_accumulate_options& options) {
  const lines_job job{.space = checked_space(call, size, options.grid),
                      .input = input,
                      .counts = accumulator,
                      .accumulate = options.accumulate};
  check_accumulator(call, accumulator, job.space);
  check_apart(call, "accumulator", region_of(accumulator), input);
  run(call, job);
}

}  // namespace
}  // namespace detail

void hough_lines(context& context, image_view<const std::uint8_t> edges, list_view<line> lines,
                 const hough_lines_options& options) {
  detail::call call{context, "hough_lines"};
  detail::find_lines(call, detail::checked_voters(call, edges, options.mask), edges.extent(), lines, options);
}

void hough_lines(context& context, list_view<const point> points, extent size, list_view<line> lines,
                 const hough_lines_options& options) {
  detail::call call{context, "hough_lines"};
  detail::find_lines(call, detail::checked_voters(call, points, size, options.mask), size, lines, options);
}

void hough_accumulate(context& context, image_view<const std::uint8_t> edges, bin_counts_view accumulator,
                      const hough_accumulate_options& options) {
  detail::call call{context, "hough_accumulate"};
  detail::accumulate(call, detail::checked_voters(call, edges, options.mask), edges.extent(), accumulator,
                     options);
}

void hough_accumulate(context& context, list_view<const point> points, extent size,
                      bin_counts_view accumulator, const hough_accumulate_options& options) {
  detail::call call{context, "hough_accumulate"};
  detail::accumulate(call, detail::checked_voters(call, points, size, options.mask), size, accumulator,
                     options);
}

void hough_peaks(context& context, bin_counts_view accumulator, extent size, list_view<line> lines,
                 const hough_peaks_options& options) {
  detail::call call{context, "hough_peaks"};
  const detail::lines_job job{.space = detail::checked_space(call, size, options.grid),
                              .counts = accumulator,
                              .lines = detail::checked_lines(call, lines, size.batch, options)};
  detail::check_accumulator(call, accumulator, job.space);
  call.check_apart("lines", lines.raw(), "accumulator", detail::region_of(accumulator));
  detail::run(call, job);
}

}  // namespace muster
