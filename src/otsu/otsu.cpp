#include <utility>

#include "core/backend.hpp"
#include "core/scratch_plan.hpp"
#include "histogram/count_rows.hpp"
#include "histogram/histogram_paths.hpp"
#include "histogram/level_tables.hpp"
#include "muster/threshold.hpp"
#include "otsu/otsu_paths.hpp"

namespace muster {
namespace {

std::int64_t most_findings(const detail::call& call) {
  if constexpr (detail::has_cuda) {
    if (call.on_gpu()) return call.gpu().multiprocessors;
  }
  return 0;
}

void find_levels(const detail::call& call, const detail::otsu_job& job) {
  if (!call.on_gpu()) {
    otsu_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    otsu_on_gpu(call, job);
  }
}

template <class Pixel>
void otsu_of_image(context& context, image_view<const Pixel> image, array_view<double> levels,
                   const otsu_options& options) {
  constexpr int bins = detail::level_count<Pixel>;
  constexpr std::int64_t row_words = bins + bin_counts_view::extra_words;
  detail::call call{context, "otsu"};
  call.check_image("image", detail::region_of(image));
  const mask_view mask = call.check_mask(options.mask, detail::region_of(image), true);
  check_results(call, "levels", levels, image.batch());
  call.check_apart("levels", detail::region_of(levels), "image", detail::region_of(image));
  call.check_apart("levels", detail::region_of(levels), "options.mask", detail::region_of(mask));

  if (detail::region_of(image).empty()) {
    call.zero(levels.data(), static_cast<std::size_t>(levels.size()) * sizeof(double));
    return;
  }
  const int group = detail::frames_per_group(image.extent(), row_words * sizeof(std::uint64_t));
  const auto [words, findings] = plan_scratch(call, [&](detail::scratch_plan& plan) {
    return std::pair{plan.take<std::uint64_t>(group * row_words),
                     plan.take<detail::otsu_finding>(most_findings(call))};
  });
  for (int first = 0; first < image.batch(); first += group) {
    const image_view<const Pixel> frames = detail::frames_of(image, first, group);
    const bin_counts_view counts{words, context.memory(), bins, 1, frames.batch()};
    histogram(context, frames, counts, {.mask = detail::frames_of(mask, first, group)});
    find_levels(call, {counts, levels.data() + first, findings});
  }
}

}  // namespace

void otsu(context& context, image_view<const std::uint8_t> image, array_view<double> levels,
          const otsu_options& options) {
  otsu_of_image(context, image, levels, options);
}

void otsu(context& context, image_view<const std::uint16_t> image, array_view<double> levels,
          const otsu_options& options) {
  otsu_of_image(context, image, levels, options);
}

void otsu(context& context, bin_counts_view counts, array_view<double> levels,
          const otsu_counts_options& options) {
  detail::call call{context, "otsu"};
  check_results(call, "levels", levels, checked_rows(call, counts));
  call.check_apart("levels", detail::region_of(levels), "counts", detail::region_of(counts));
  detail::otsu_job job{counts, levels.data(), nullptr, options.range.has_value()};
  if (options.range)
    job.edges = checked_edges(call, {.range = options.range}, sample_type::float32, counts.bins());

  if (counts.batch() == 0) return;
  job.findings = call.scratch<detail::otsu_finding>(most_findings(call));
  find_levels(call, job);
}

}  // namespace muster
