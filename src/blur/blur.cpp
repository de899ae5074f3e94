#include "muster/blur.hpp"

#include <array>
#include <cmath>

#include "blur/blur_paths.hpp"
#include "core/backend.hpp"
#include "core/option_checks.hpp"

namespace muster {
namespace {

// At 8 bits, weights fit in 16 signed bits and sums in 32. At either depth, rounding the widest filter's 601
// weights costs the result less than half a level.
int weight_bits(double centre_share, bool is_deep) {
  constexpr int deep_bits = 28;
  constexpr int most_bits = 18;
  constexpr double heaviest = 32'000;
  if (is_deep) return deep_bits;
  int bits = most_bits;
  while (std::ldexp(centre_share, bits) > heaviest) --bits;
  return bits;
}

detail::blur_filter<detail::max_blur_radius> gaussian_filter(double sigma, bool is_deep) {
  const int radius = static_cast<int>(std::ceil(detail::radius_per_sigma * sigma));
  std::array<double, detail::max_blur_radius + 1> heights{};
  double total = 1;
  for (int offset = 1; offset <= radius; ++offset) {
    const double deviations = offset / sigma;
    heights[offset] = std::exp(-deviations * deviations / 2);
    total += 2 * heights[offset];
  }
  detail::blur_filter<detail::max_blur_radius> filter{radius, weight_bits(1 / total, is_deep)};
  filter.weights[0] = 1U << filter.bits;
  for (int offset = 1; offset <= radius; ++offset) {
    filter.weights[offset] = std::lround(std::ldexp(heights[offset] / total, filter.bits));
    filter.weights[0] -= 2 * filter.weights[offset];
  }
  return filter;
}

template <class Pixel>
void blur(context& context, image_view<const Pixel> image, image_view<Pixel> blurred, double sigma) {
  detail::call call{context, "gaussian_blur"};
  call.check_image("image", detail::region_of(image));
  call.check_output_image("blurred", detail::region_of(blurred), image.extent());
  call.check_apart("blurred", detail::region_of(blurred), "image", detail::region_of(image));
  detail::check_between(call, "options.sigma", sigma, 0, max_blur_sigma);

  if (detail::region_of(image).empty()) return;
  const detail::blur_job<Pixel> job{image, blurred, gaussian_filter(sigma, sizeof(Pixel) > 1)};
  if (!call.on_gpu()) {
    blur_on_cpu(call, job);
  } else if constexpr (detail::has_cuda) {
    blur_on_gpu(call, job);
  }
}

}  // namespace

void gaussian_blur(context& context, image_view<const std::uint8_t> image, image_view<std::uint8_t> blurred,
                   const gaussian_blur_options& options) {
  blur(context, image, blurred, options.sigma);
}

void gaussian_blur(context& context, image_view<const std::uint16_t> image, image_view<std::uint16_t> blurred,
                   const gaussian_blur_options& options) {
  blur(context, image, blurred, options.sigma);
}

}  // namespace muster
