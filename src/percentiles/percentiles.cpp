#include "muster/percentiles.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "histogram/count_rows.hpp"
#include "histogram/histogram_paths.hpp"
#include "percentiles/percentiles_paths.hpp"

namespace muster {
namespace {

constexpr double whole_percent = 100;

void check_percents(const detail::call& call, std::span<const double> percents) {
  if (percents.size() > max_percents) {
    call.fail(error_code::too_large,
              detail::message("there are ", percents.size(), " percents; the most is ", max_percents));
  }
  for (const double percent : percents) detail::check_between(call, "a percent", percent, 0, whole_percent);
}

void set_percents(detail::percentiles_job& job, std::span<const double> percents) {
  static_assert(max_percents - 1 <= UINT8_MAX);
  constexpr double parts_per_percent = detail::parts_of_whole / whole_percent;
  job.percents = static_cast<int>(percents.size());
  const std::span places{job.places, percents.size()};
  std::iota(places.begin(), places.end(), std::uint8_t{0});
  std::ranges::sort(places, {}, [&](std::uint8_t place) { return percents[place]; });
  std::ranges::transform(places, job.parts, [&](std::uint8_t place) {
    return static_cast<std::uint32_t>(std::llround(percents[place] * parts_per_percent));
  });
}

}  // namespace

void percentiles(context& context, bin_counts_view counts, std::span<const double> percents,
                 array_view<double> values, const percentiles_options& options) {
  const detail::call call{context, "percentiles"};
  const std::int64_t rows = checked_rows(call, counts);
  check_percents(call, percents);
  check_results(call, "values", values, rows * std::ssize(percents));
  call.check_apart("values", detail::region_of(values), "counts", detail::region_of(counts));
  histogram_options bins{.range = options.range, .edges = options.edges};
  if (options.edges != nullptr) {
    call.check_apart("values", detail::region_of(values), "options.edges",
                     detail::region_of(options.edges->view()));
  } else if (!options.range) {
    bins.range = value_range{0, static_cast<double>(counts.bins())};
  }
  detail::percentiles_job job{counts, checked_edges(call, bins, sample_type::float32, counts.bins()),
                              values.data()};

  if (values.size() == 0) return;
  set_percents(job, percents);
  if (!call.on_gpu()) {
    percentiles_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    percentiles_on_gpu(call, job);
  }
}

}  // namespace muster
