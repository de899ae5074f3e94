#include "muster/histogram.hpp"

#include <algorithm>
#include <cfloat>
#include <cmath>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "histogram/histogram_paths.hpp"
#include "muster/detail/sources.hpp"

namespace muster {
namespace detail {
namespace {

value_range checked_range(const call& call, const histogram_options& options, const sample_keys& keys) {
  if (!options.range) {
    if (keys.is_float)
      call.fail(error_code::invalid_argument, "a float input needs options.range or options.edges");
    return {keys.value(keys.lowest), keys.value(keys.highest) + 1};
  }
  const auto [low, high] = *options.range;
  // Within the limit, a bound times any number of bins is finite.
  if (!(low < high && low >= -max_histogram_bound && high <= max_histogram_bound)) {
    call.fail(error_code::invalid_argument,
              message("options.range is [", low, ", ", high, "); it needs low < high, both at most ",
                      max_histogram_bound, " in size"));
  }
  return *options.range;
}

std::optional<integer_binner> integer_binner_of(const edge_rule& edges, int sample_size) {
  const sample_keys& keys = edges.keys;
  if (keys.is_float || edges.given != nullptr || edges.low != std::floor(edges.low) ||
      edges.high != std::floor(edges.high) || edges.low < keys.value(keys.lowest) ||
      edges.high > keys.value(keys.highest) + 1) {
    return std::nullopt;
  }
  // Long division of bins by the width, one 32-bit digit at a time, with the last digit rounded up.
  const auto width = static_cast<std::uint64_t>(edges.high - edges.low);
  const auto bins = static_cast<std::uint64_t>(edges.bins);
  const std::uint64_t remainder = bins % width << 32;
  const bool two_digits = sample_size == sizeof(std::uint32_t);
  return integer_binner{
      .sign_bit = keys.sign_bit,
      .first_key = static_cast<std::uint32_t>(keys.first_at_least(edges.low)),
      .last_offset = static_cast<std::uint32_t>(width - 1),
      .bins = static_cast<std::uint32_t>(bins),
      .whole = static_cast<std::uint32_t>(bins / width),
      .fraction_high =
          static_cast<std::uint32_t>(two_digits ? remainder / width : divide_up(remainder, width)),
      .fraction_low = static_cast<std::uint32_t>(two_digits ? divide_up(remainder % width << 32, width) : 0)};
}

table_binner table_binner_of(const edge_rule& edges) {
  table_binner binner{.keys = edges.keys, .bins = static_cast<std::uint32_t>(edges.bins)};
  if (edges.given == nullptr) {
    const auto narrow = [](double value) {
      return static_cast<float>(std::clamp<double>(value, -FLT_MAX, FLT_MAX));
    };
    binner.guess_origin = narrow(edges.keys.is_float ? edges.low : edges.low + edges.keys.sign_bit);
    binner.guess_scale = narrow(edges.bins / (edges.high - edges.low));
  }
  return binner;
}

}  // namespace

edge_rule checked_edges(const call& call, const histogram_options& options, sample_type type, int bins) {
  const sample_keys keys = sample_keys::of(type);
  if (options.edges == nullptr) {
    const value_range range = checked_range(call, options, keys);
    return {.keys = keys, .bins = bins, .low = range.low, .high = range.high};
  }
  if (options.range) call.fail(error_code::invalid_argument, "options.range and options.edges are both set");
  call.check("options.edges", region_of(options.edges->view()));
  if (options.edges->bins() != bins) {
    call.fail(error_code::invalid_argument,
              message("options.edges make ", options.edges->bins(), " bins, but counts has ", bins));
  }
  return {.keys = keys, .bins = bins, .given = options.edges->view().data()};
}

}  // namespace detail

bin_edges::bin_edges(context& context, std::span<const double> edges) {
  const detail::call call{context, "bin_edges"};
  if (edges.size() < 2) {
    call.fail(error_code::invalid_argument,
              detail::message("there are ", edges.size(), " edges; a bin needs 2"));
  }
  if (edges.size() - 1 > max_bins) {
    call.fail(error_code::too_large,
              detail::message("there are ", edges.size(), " edges; the most bins is ", max_bins));
  }
  for (std::size_t index = 1; index < edges.size(); ++index) {
    if (!(edges[index - 1] < edges[index])) {
      call.fail(error_code::invalid_argument,
                detail::message("edge ", index, " is ", edges[index], " after ", edges[index - 1],
                                "; edges must strictly increase"));
    }
  }
  edges_ = upload(context, host_view(edges));
}

void histogram(context& context, const any_view& input, bin_counts_view counts,
               const histogram_options& options) {
  detail::call call{context, "histogram"};
  call.check_samples("the input", input, max_channels);
  call.check("counts", counts, input.channels(), input.region().batch);
  const mask_view mask = call.check_mask(options.mask, input.region(), input.is_image());
  check_apart(call, "counts", detail::region_of(counts), {.items = input.region(), .mask = mask});
  const detail::edge_rule edges = detail::checked_edges(call, options, input.type(), counts.bins());

  const detail::histogram_job job{.pixels = input.region(),
                                  .sample_size = size_of(input.type()),
                                  .channels = input.channels(),
                                  .mask = mask,
                                  .counts = counts,
                                  .accumulate = options.accumulate,
                                  .by_integers = detail::integer_binner_of(edges, size_of(input.type())),
                                  .by_table = detail::table_binner_of(edges),
                                  .edges = edges};
  if (job.pixels.empty()) {
    if (!options.accumulate) zero_counts(call, counts);
  } else if (!call.on_gpu()) {
    histogram_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    histogram_on_gpu(call, job);
  }
}

}  // namespace muster
