#include "muster/blur.hpp"

#include <cmath>
#include <limits>

#include "reference/edges.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

template <class Pixel>
std::vector<Pixel> blurred(context& context, const picture<Pixel>& pixels, double sigma) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<Pixel> output{context, input.extent()};
  gaussian_blur(context, input, output, {.sigma = sigma});
  return download_sync(context, output.view());
}

template <class Pixel>
testing::AssertionResult matches_reference(context& context, const picture<Pixel>& pixels, double sigma) {
  return same_items(blurred(context, pixels, sigma), reference::gaussian_blur(pixels, sigma).pixels)
         << "; " << pixels.width << " x " << pixels.height << " of " << 8 * sizeof(Pixel) << " bits, sigma "
         << sigma;
}

void expect_reference_on_noise(context& context, int width, int height, double sigma) {
  EXPECT_TRUE(matches_reference(context, noise<std::uint8_t>(width, height, 256), sigma));
  EXPECT_TRUE(matches_reference(context, noise<std::uint16_t>(width, height, 65'536), sigma));
}

// Black and white, which magnifies the errors of the weights most.
template <class Pixel>
double largest_error(context& context, double sigma) {
  picture<Pixel> pixels = noise<Pixel>(40, 20, 2);
  for (Pixel& value : pixels.pixels) value = static_cast<Pixel>(-value);
  const picture<double> exact = reference::exact_blur(
      {pixels.width, pixels.height, {pixels.pixels.begin(), pixels.pixels.end()}}, sigma);
  const std::vector<Pixel> result = blurred(context, pixels, sigma);
  double largest = 0;
  for (std::size_t index = 0; index < result.size(); ++index)
    largest = std::max(largest, std::abs(result[index] - exact.pixels[index]));
  return largest;
}

MUSTER_BACKEND_SUITE(Blur);

// These lie on both sides of each radius at which a GPU changes kernels.
TEST_P(Blur, FollowsItsRuleAtEveryRadius) {
  for (const double sigma : {0.0, 1e-300, 0.3, 0.6, 1.0, 1.1, 1.4, 2.0, 2.1, 4.0, 4.1, 8.0, 8.1})
    expect_reference_on_noise(context(), 67, 30, sigma);
}

TEST_P(Blur, SizesAroundEverySeam) {
  for (const int width : {7, 15, 16, 17, 31, 32, 33, 239, 240, 241, 481})
    expect_reference_on_noise(context(), width, 15 + width % 3, 1.4);
  for (const double sigma : {4, 8}) expect_reference_on_noise(context(), 230, 17, sigma);
}

TEST_P(Blur, MirrorsAnImageSmallerThanItsRadius) {
  for (const extent size : {extent{1, 1}, {1, 40}, {40, 1}, {2, 3}, {20, 16}}) {
    for (const double sigma : {1.4, 8.0, max_blur_sigma})
      expect_reference_on_noise(context(), size.width, size.height, sigma);
  }
}

TEST_P(Blur, IsWithinOneLevelOfTheExactGaussian) {
  for (const double sigma : {0.4, 1.4, 5.0, 30.0, max_blur_sigma}) {
    EXPECT_LT(largest_error<std::uint8_t>(context(), sigma), 1) << sigma;
    EXPECT_LT(largest_error<std::uint16_t>(context(), sigma), 1) << sigma;
  }
}

TEST_P(Blur, LeavesWhiteAsItIs) {
  const picture<std::uint8_t> narrow{33, 9, std::vector<std::uint8_t>(33 * 9, 255)};
  const picture<std::uint16_t> deep{33, 9, std::vector<std::uint16_t>(33 * 9, 65'535)};
  for (const double sigma : {0.2, 1.4, 3.3, max_blur_sigma}) {
    EXPECT_TRUE(same_items(blurred(context(), narrow, sigma), narrow.pixels)) << sigma;
    EXPECT_TRUE(same_items(blurred(context(), deep, sigma), deep.pixels)) << sigma;
  }
}

TEST_P(Blur, SigmaZeroCopies) {
  const auto pixels = noise<std::uint16_t>(50, 20, 65'536);
  EXPECT_TRUE(same_items(blurred(context(), pixels, 0), pixels.pixels));
}

TEST_P(Blur, LargePhotographFollowsTheRule) {
  EXPECT_TRUE(matches_reference(context(), photograph("rocket"), 1.4));
}

TEST_P(Blur, RefusesBadSigmasAndOutputs) {
  const image<std::uint8_t> input{context(), {8, 8}};
  const image<std::uint8_t> output{context(), {8, 8}};
  for (const double sigma : {-0.1, max_blur_sigma + 0.1, std::numeric_limits<double>::quiet_NaN()})
    EXPECT_ERROR(invalid_argument, gaussian_blur(context(), input, output, {.sigma = sigma}));
  EXPECT_ERROR(invalid_argument, gaussian_blur(context(), input, output.crop(0, 0, 8, 7)));
  EXPECT_ERROR(overlap, gaussian_blur(context(), input, input));
}

}  // namespace
}  // namespace muster::tests
