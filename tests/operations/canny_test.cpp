#include "muster/canny.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "reference/edges.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;

constexpr std::array both_norms{gradient_norm::l1, gradient_norm::l2};

template <class Pixel>
gray edges_of(context& context, const picture<Pixel>& pixels, const canny_options& options) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<std::uint8_t> edges{context, input.extent()};
  canny(context, input, edges, options);
  return {pixels.width, pixels.height, download_sync(context, edges.view())};
}

template <class Pixel>
testing::AssertionResult gives(context& context, const picture<Pixel>& pixels, const canny_options& options,
                               const gray& expected) {
  return same_items(edges_of(context, pixels, options).pixels, expected.pixels)
         << "; " << pixels.width << " x " << pixels.height << " of " << 8 * sizeof(Pixel) << " bits, from "
         << options.low << " to " << options.high << (options.norm == gradient_norm::l1 ? ", L1" : ", L2");
}

template <class Pixel>
testing::AssertionResult matches_reference(context& context, const picture<Pixel>& pixels,
                                           const canny_options& options) {
  return gives(context, pixels, options, reference::canny(pixels, options.low, options.high, options.norm));
}

testing::AssertionResult matches_opencv(context& context, const gray& pixels, const canny_options& options) {
  cv::Mat_<std::uint8_t> edges;
  cv::Canny(cv::Mat{pixels.pixels}.reshape(1, pixels.height), edges, options.low, options.high, 3,
            options.norm == gradient_norm::l2);
  return gives(context, pixels, options, {pixels.width, pixels.height, {edges.begin(), edges.end()}});
}

template <class Pixel>
picture<Pixel> scaled(const gray& pixels, int factor) {
  picture<Pixel> result{pixels.width, pixels.height};
  std::ranges::transform(pixels.pixels, result.pixels.begin(), [&](int value) { return value * factor; });
  return result;
}

std::int64_t edge_count(const gray& edges) { return std::ranges::count(edges.pixels, 255); }

// A faint band that winds inward from the top left corner. Its outline is weak at the default thresholds.
gray faint_spiral(int width, int height) {
  constexpr int thickness = 4;
  constexpr int turn = 2 * thickness;
  gray pixels{width, height};
  const auto fill = [&](int left, int top, int right, int bottom) {
    for (int y = top; y < bottom; ++y) std::fill(&pixels.at(left, y), &pixels.at(right, y), 20);
  };
  for (int inset = thickness; 2 * (inset + turn) < std::min(width, height); inset += turn) {
    const int right = width - inset;
    const int bottom = height - inset;
    fill(std::max(inset - turn, thickness), inset, right, inset + thickness);
    fill(right - thickness, inset, right, bottom);
    fill(inset, bottom - thickness, right, bottom);
    fill(inset, inset + turn, inset + thickness, bottom);
  }
  return pixels;
}

void expect_spiral_to_hang_from_one_spot(context& context, int width, int height) {
  gray pixels = faint_spiral(width, height);
  EXPECT_EQ(edge_count(edges_of(context, pixels, {})), 0);
  pixels.at(4, 4) = 60;
  EXPECT_GT(edge_count(reference::canny(pixels, 50, 150, gradient_norm::l1)), width * height / 6);
  EXPECT_TRUE(matches_opencv(context, pixels, {}));
}

MUSTER_BACKEND_SUITE(Canny);

TEST_P(Canny, EqualsOpenCvOnAPhotograph) {
  for (const gradient_norm norm : both_norms)
    EXPECT_TRUE(matches_opencv(context(), photograph("coins"), {.norm = norm}));
}

TEST_P(Canny, LargePhotographsEqualOpenCv) {
  for (const char* name : photograph_names) {
    for (const gradient_norm norm : both_norms) {
      EXPECT_TRUE(matches_opencv(context(), photograph(name), {50, 150, norm})) << name;
      EXPECT_TRUE(matches_opencv(context(), photograph(name), {5, 400, norm})) << name;
    }
  }
}

// Few levels make ties, and a high threshold that few pixels pass makes large weak components.
TEST_P(Canny, EqualsOpenCvAndTheReferenceOnNoise) {
  const std::array<std::array<double, 2>, 6> thresholds{
      {{0, 0}, {50, 150}, {0, 900}, {700.9, 300.5}, {340, 1020}, {1529, 30'000}}};
  for (const gray& pixels :
       {noise<std::uint8_t>(125, 70, 256), scaled<std::uint8_t>(noise<std::uint8_t>(125, 70, 4), 85)}) {
    for (const auto [low, high] : thresholds) {
      for (const gradient_norm norm : both_norms) {
        ASSERT_TRUE(matches_opencv(context(), pixels, {low, high, norm}));
        ASSERT_TRUE(matches_reference(context(), pixels, {low, high, norm}));
      }
    }
  }
}

TEST_P(Canny, SixteenBitsOverTheFullRange) {
  for (const auto& pixels :
       {noise<std::uint16_t>(100, 60, 65'536), scaled<std::uint16_t>(noise<std::uint8_t>(100, 60, 2), 65'535),
        scaled<std::uint16_t>(noise<std::uint8_t>(100, 60, 9), 4096)}) {
    for (const double high : {40'000.0, 100'000.0, 262'139.5, 1e300}) {
      for (const gradient_norm norm : both_norms)
        ASSERT_TRUE(matches_reference(context(), pixels, {35'000, high, norm}));
    }
  }
}

TEST_P(Canny, SixteenBitsGiveTheEdgesOfEight) {
  const gray pixels = noise<std::uint8_t>(100, 60, 256);
  for (const gradient_norm norm : both_norms) {
    EXPECT_TRUE(gives(context(), scaled<std::uint16_t>(pixels, 257), {200 * 257, 600 * 257, norm},
                      edges_of(context(), pixels, {200, 600, norm})));
  }
}

TEST_P(Canny, SizesAroundEverySeam) {
  std::uint64_t seed = 0;
  for (const int seam : {16, 32, 64, 128, 240}) {
    for (int side = seam - 2; side <= seam + 2; ++side) {
      const gradient_norm norm = both_norms[seed % 2];
      ASSERT_TRUE(matches_reference(context(), noise<std::uint8_t>(side, 58, 256, ++seed), {100, 800}));
      ASSERT_TRUE(matches_reference(context(), noise<std::uint8_t>(58, side, 256, ++seed), {100, 700, norm}));
      ASSERT_TRUE(
          matches_reference(context(), noise<std::uint16_t>(side, 58, 256, ++seed), {100, 700, norm}));
    }
  }
}

// A CPU takes a long row in pieces.
TEST_P(Canny, LongRows) {
  EXPECT_TRUE(matches_opencv(context(), noise<std::uint8_t>(4200, 3, 256), {100, 800}));
}

TEST_P(Canny, ThinAndTinyImagesEqualOpenCv) {
  for (const extent size : {extent{1, 1}, {2, 2}, {1, 300}, {300, 1}, {2, 300}, {300, 2}, {7, 200}, {5, 5}}) {
    for (const gradient_norm norm : both_norms)
      EXPECT_TRUE(
          matches_opencv(context(), noise<std::uint8_t>(size.width, size.height, 256), {50, 600, norm}));
  }
}

TEST_P(Canny, StepEdgeReachesTheFrame) {
  gray upright{120, 60};
  gray level = upright;
  gray column = upright;
  gray row = upright;
  for (int y = 0; y < upright.height; ++y) {
    for (int x = 0; x < upright.width; ++x) {
      upright.at(x, y) = x >= 64 ? 200 : 0;
      column.at(x, y) = x == 63 ? 255 : 0;
      level.at(x, y) = y >= 30 ? 200 : 0;
      row.at(x, y) = y == 29 ? 255 : 0;
    }
  }
  EXPECT_TRUE(gives(context(), upright, {}, column));
  EXPECT_TRUE(gives(context(), level, {}, row));
}

TEST_P(Canny, WeakSpiralHangsFromOneSpot) { expect_spiral_to_hang_from_one_spot(context(), 320, 250); }

TEST_P(Canny, LargeWeakSpiralHangsFromOneSpot) { expect_spiral_to_hang_from_one_spot(context(), 1300, 900); }

TEST_P(Canny, LargeNoiseEqualsOpenCv) {
  const gray pixels = noise<std::uint8_t>(1001, 700, 256);
  for (const double high : {150, 900, 1250}) EXPECT_TRUE(matches_opencv(context(), pixels, {0, high}));
}

// Every other pixel is a weak run of its own, which is the most that a tile or a band can have to follow.
TEST_P(Canny, DensestWeakStripes) {
  gray pixels{192, 130};
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 1; x < pixels.width; x += 4)
      pixels.at(x, y) = static_cast<std::uint8_t>(y == 0 && x < 150 ? 60 : 20);
  }
  EXPECT_GT(edge_count(reference::canny(pixels, 50, 150, gradient_norm::l1)), 70 * pixels.height);
  EXPECT_TRUE(matches_opencv(context(), pixels, {}));
}

TEST_P(Canny, BatchIntoAnUnalignedCropLeavesTheRestAlone) {
  constexpr extent size{117, 120, 2};
  constexpr point corner{5, 1};
  const gray frames = noise<std::uint8_t>(size.width, size.height * size.batch, 256);
  gray expected = noise<std::uint8_t>(size.width + 6, (size.height + 1) * size.batch, 256, 2);
  const extent parent_size{expected.width, size.height + 1, size.batch};
  const auto input = upload(context(), mask_view{frames.pixels.data(), memory_kind::host, size});
  const auto parent = upload(context(), mask_view{expected.pixels.data(), memory_kind::host, parent_size});
  canny(context(), input, parent.crop(corner.x, corner.y, size.width, size.height), {100, 900});

  for (int frame = 0; frame < size.batch; ++frame) {
    gray one{size.width, size.height};
    std::copy_n(&frames.at(0, frame * size.height), one.pixels.size(), one.pixels.begin());
    const gray edges = reference::canny(one, 100, 900, gradient_norm::l1);
    for (int y = 0; y < size.height; ++y)
      std::copy_n(&edges.at(0, y), size.width,
                  &expected.at(corner.x, frame * parent_size.height + corner.y + y));
  }
  EXPECT_TRUE(same_items(download_sync(context(), parent.view()), expected.pixels));
}

TEST_P(Canny, MaskAppliesAfterHysteresis) {
  for (const int width : {5, 128, 150}) {
    const gray pixels = noise<std::uint8_t>(width, 120, 256);
    const gray admits = noise<std::uint8_t>(width, 120, 3, 2);
    gray expected = reference::canny(pixels, 100, 900, gradient_norm::l1);
    for (std::size_t index = 0; index < admits.pixels.size(); ++index) {
      if (admits.pixels[index] == 0) expected.pixels[index] = 0;
    }
    const image<std::uint8_t> mask = upload(context(), admits.view());
    EXPECT_TRUE(gives(context(), pixels, {.low = 100, .high = 900, .mask = mask}, expected));
  }
}

TEST_P(Canny, ScratchIsAtMostSixBytesAPixel) {
  constexpr std::size_t constant = 1024;
  for (const extent size :
       {extent{1, 5000}, {5000, 1}, {9, 900}, {16, 500}, {27, 300}, {65, 65}, {3, 3, 900}}) {
    const auto fresh = make_context(GetParam());
    const std::vector<std::uint8_t> black(item_count(size));
    const image<std::uint8_t> input = upload(*fresh, mask_view{black.data(), memory_kind::host, size});
    const image<std::uint8_t> edges{*fresh, size};
    canny(*fresh, input, edges);
    fresh->sync();
    EXPECT_LE(fresh->scratch_bytes(), 6 * black.size() + constant) << size.width << " x " << size.height;
  }
}

TEST_P(Canny, RefusesBadOptionsAndOutputs) {
  const image<std::uint8_t> input{context(), {8, 8}};
  const image<std::uint8_t> edges{context(), {8, 8}};
  for (const double bad : {-1.0, std::numeric_limits<double>::quiet_NaN(), HUGE_VAL}) {
    EXPECT_ERROR(invalid_argument, canny(context(), input, edges, {.low = bad}));
    EXPECT_ERROR(invalid_argument, canny(context(), input, edges, {.high = bad}));
  }
  EXPECT_ERROR(invalid_argument, canny(context(), input, edges.crop(0, 0, 7, 8)));
  EXPECT_ERROR(overlap, canny(context(), input, input));
  EXPECT_ERROR(overlap, canny(context(), input, edges, {.mask = edges}));
  const mask_view vast{input.data(), input.memory(), {8, max_canny_pixels / 8 + 1}, 0};
  EXPECT_ERROR(too_large, canny(context(), vast, edges));
}

}  // namespace
}  // namespace muster::tests
