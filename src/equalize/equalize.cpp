#include "muster/equalize.hpp"

#include <utility>

#include "core/backend.hpp"
#include "core/scratch_plan.hpp"
#include "equalize/equalize_paths.hpp"
#include "muster/histogram.hpp"

namespace muster {
namespace {

template <class Pixel>
void equalize_frames(context& context, image_view<const Pixel> image, image_view<Pixel> output,
                     const equalize_options& options) {
  constexpr int levels = detail::level_count<Pixel>;
  constexpr std::int64_t row_words = levels + bin_counts_view::extra_words;
  detail::call call{context, "equalize"};
  call.check_image("image", detail::region_of(image));
  const mask_view mask =
      check_pixel_map(call, detail::region_of(image), detail::region_of(output), options.mask);

  if (detail::region_of(image).empty()) return;
  const int group =
      detail::frames_per_group(image.extent(), row_words * sizeof(std::uint64_t) + levels * sizeof(Pixel));
  const auto [words, tables] = plan_scratch(call, [&](detail::scratch_plan& plan) {
    return std::pair{plan.take<std::uint64_t>(group * row_words),
                     plan.take<Pixel>(std::int64_t{group} * levels)};
  });
  for (int first = 0; first < image.batch(); first += group) {
    const image_view<const Pixel> frames = detail::frames_of(image, first, group);
    const detail::equalize_job<Pixel> job{
        detail::mapped_regions::of(detail::region_of(frames),
                                   detail::region_of(detail::frames_of(output, first, group))),
        {words, context.memory(), levels, 1, frames.batch()},
        tables};
    histogram(context, frames, job.counts, {.mask = detail::frames_of(mask, first, group)});
    if (!call.on_gpu()) {
      equalize_on_cpu(call, job);
    } else if constexpr (detail::has_cuda) {
      equalize_on_gpu(call, job);
    }
  }
}

}  // namespace

void equalize(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> output,
              const equalize_options& options) {
  equalize_frames(context, image, output, options);
}

void equalize(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> output,
              const equalize_options& options) {
  equalize_frames(context, image, output, options);
}

}  // namespace muster
