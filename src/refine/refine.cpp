#include "muster/refine.hpp"

#include <cmath>

#include "core/backend.hpp"
#include "core/option_checks.hpp"
#include "core/work_split.hpp"
#include "refine/parabola.hpp"

namespace muster {
namespace detail {
namespace {

refined_lists checked_lists(const call& call, const char* image_name, const region& image,
                            list_view<const keypoint> input, list_view<keypoint> refined) {
  call.check("input", input.raw(), image.batch);
  call.check("refined", refined.raw(), image.batch);
  call.check_apart("refined", refined.raw(), image_name, image);
  if (refined.data() != input.data() || refined.states() != input.states() ||
      refined.capacity() != input.capacity()) {
    call.check_apart("refined", refined.raw(), "input", input.raw().items);
    call.check_apart("refined", refined.raw(), "input", input.raw().state_region());
  }
  return {input, refined};
}

void refine_corners_in(context& context, const region& image, list_view<const keypoint> input,
                       list_view<keypoint> refined, const refine_corners_options& options) {
  call call{context, "refine_corners"};
  check_image_within(call, "image", image, max_keypoint_side);
  corner_refinement job{image, checked_lists(call, "image", image, input, refined), options, {}};
  check_between(call, "options.radius", options.radius, 1, max_refine_radius);
  check_between(call, "options.iterations", options.iterations, 1, max_refine_iterations);
  check_not_negative(call, "options.epsilon", options.epsilon);

  for (int offset = -options.radius; offset <= options.radius; ++offset) {
    const double share = static_cast<double>(offset) / options.radius;
    job.weights[offset + options.radius] = static_cast<float>(std::exp(-share * share));
  }
  if (!call.on_gpu()) {
    refine_corners_on_cpu(call, job);
  } else if constexpr (has_cuda) {
    refine_corners_on_gpu(call, job);
  }
}

void refine_peaks_on_cpu(const call& call, const peak_refinement& job) {
  constexpr std::int64_t grain = 1 << 12;
  const auto split = work_split::of(call, job.scores.samples.batch, job.lists.most(), grain);
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    const std::int64_t count = job.lists.count(frame);
    const keypoint* peaks = job.lists.input.frame(frame).data();
    std::transform(peaks + split.start(part, count), peaks + split.start(part + 1, count),
                   job.lists.output.frame(frame).data() + split.start(part, count),
                   [&](const keypoint& peak) { return refined_peak(job.scores, frame, peak); });
    if (part == 0) job.lists.write_state(frame);
  });
}

}  // namespace
}  // namespace detail

void refine_corners(context& context, image_view<const std::uint8_t> image, list_view<const keypoint> input,
                    list_view<keypoint> refined, const refine_corners_options& options) {
  detail::refine_corners_in(context, detail::region_of(image), input, refined, options);
}

void refine_corners(context& context, image_view<const std::uint16_t> image, list_view<const keypoint> input,
                    list_view<keypoint> refined, const refine_corners_options& options) {
  detail::refine_corners_in(context, detail::region_of(image), input, refined, options);
}

void refine_peaks(context& context, const any_view& scores, list_view<const keypoint> input,
                  list_view<keypoint> refined) {
  detail::call call{context, "refine_peaks"};
  const auto image = detail::score_image::checked(call, scores);
  const detail::peak_refinement job{image,
                                    detail::checked_lists(call, "scores", image.samples, input, refined)};
  if (!call.on_gpu()) {
    detail::refine_peaks_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    refine_peaks_on_gpu(call, job);
  }
}

}  // namespace muster
