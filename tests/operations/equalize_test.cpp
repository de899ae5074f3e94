#include "muster/equalize.hpp"

#include <algorithm>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "reference/contrast.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

using gray = picture<std::uint8_t>;
using deep = picture<std::uint16_t>;

template <class Pixel>
void apply(context& context, image_view<Pixel> image, image_view<Pixel> output,
           const equalize_options& options) {
  equalize(context, image, output, options);
}

template <class Pixel>
void apply(context& context, image_view<Pixel> image, image_view<Pixel> output,
           const clahe_options& options) {
  clahe(context, image, output, options);
}

template <class Pixel>
picture<Pixel> by_reference(const picture<Pixel>& pixels, const equalize_options& /*options*/,
                            const gray& mask = {}) {
  return reference::converted<Pixel>(
      reference::equalize(reference::converted<int>(pixels), mask, std::numeric_limits<Pixel>::max()));
}

template <class Pixel>
picture<Pixel> by_reference(const picture<Pixel>& pixels, const clahe_options& options,
                            const gray& mask = {}) {
  return reference::converted<Pixel>(reference::clahe(reference::converted<int>(pixels), mask,
                                                      std::numeric_limits<Pixel>::max(), options.clip_limit,
                                                      options.tiles_x, options.tiles_y));
}

template <class Pixel, class Options = equalize_options>
std::vector<Pixel> mapped(context& context, const picture<Pixel>& pixels, Options options = {},
                          const gray& mask = {}) {
  const image<Pixel> input = upload(context, pixels.view());
  const image<Pixel> output{context, input.extent()};
  const image<std::uint8_t> admits = upload(context, mask.view());
  if (!mask.pixels.empty()) options.mask = admits;
  apply<Pixel>(context, input, output, options);
  return download_sync(context, output.view());
}

template <class Pixel, class Options = equalize_options>
testing::AssertionResult matches_reference(context& context, const picture<Pixel>& pixels,
                                           const Options& options = {}, const gray& mask = {}) {
  return same_items(mapped(context, pixels, options, mask), by_reference(pixels, options, mask).pixels)
         << "; " << pixels.width << " x " << pixels.height << " of " << 8 * sizeof(Pixel) << " bits";
}

template <class Pixel>
cv::Mat matrix_of(const picture<Pixel>& pixels) {
  return cv::Mat{pixels.pixels, true}.reshape(1, pixels.height);
}

testing::AssertionResult equals_opencv(context& context, const gray& pixels) {
  cv::Mat_<std::uint8_t> theirs;
  cv::equalizeHist(matrix_of(pixels), theirs);
  return same_items(mapped(context, pixels), {theirs.begin(), theirs.end()});
}

template <class Pixel>
testing::AssertionResult equals_opencv(context& context, const picture<Pixel>& pixels,
                                       const clahe_options& options) {
  cv::Mat_<Pixel> theirs;
  cv::createCLAHE(options.clip_limit, {options.tiles_x, options.tiles_y})->apply(matrix_of(pixels), theirs);
  return same_items(mapped(context, pixels, options), {theirs.begin(), theirs.end()})
         << "; " << pixels.width << " x " << pixels.height << " in " << options.tiles_x << " x "
         << options.tiles_y << " tiles, clipped at " << options.clip_limit;
}

// Twelve bits, with noise in the last four.
deep deepened(const gray& pixels) {
  deep result = noise<std::uint16_t>(pixels.width, pixels.height, 16);
  for (std::size_t index = 0; index < result.pixels.size(); ++index)
    result.pixels[index] = static_cast<std::uint16_t>(result.pixels[index] + 16 * pixels.pixels[index]);
  return result;
}

// A crop at an odd place, whose surroundings must stay as they are.
template <class Pixel, class Options>
testing::AssertionResult works_in_place(context& context, const Options& options) {
  picture<Pixel> whole = noise<Pixel>(83, 21, 200);
  const image<Pixel> pixels = upload(context, whole.view());
  const image_view<Pixel> crop = pixels.crop(3, 1, 75, 19);
  const picture<Pixel> expected = by_reference<Pixel>({75, 19, download_sync(context, crop)}, options);
  for (int y = 0; y < expected.height; ++y)
    std::copy_n(&expected.at(0, y), expected.width, &whole.at(3, y + 1));
  apply(context, crop, crop, options);
  return same_items(download_sync(context, pixels.view()), whole.pixels);
}

// More frames than one group of scratch holds, each with a mask of its own.
template <class Options>
void expect_groups_of_frames(context& context, int batch, const Options& options) {
  const extent size{9, 5, batch};
  const deep frames = noise<std::uint16_t>(size.width, size.height * batch, 65'536);
  const gray masks = noise<std::uint8_t>(size.width, size.height * batch, 4, 2);
  const image<std::uint16_t> pixels =
      upload(context, image_view{frames.pixels.data(), memory_kind::host, size});
  const image<std::uint8_t> admits =
      upload(context, image_view{masks.pixels.data(), memory_kind::host, size});
  std::vector<std::uint16_t> expected;
  for (int frame = 0; frame < batch; ++frame) {
    const deep own = by_reference<std::uint16_t>(
        {size.width, size.height, download_sync(context, pixels.frame(frame))}, options,
        {size.width, size.height, download_sync(context, admits.frame(frame))});
    expected.insert(expected.end(), own.pixels.begin(), own.pixels.end());
  }
  Options masked = options;
  masked.mask = admits;
  apply<std::uint16_t>(context, pixels, pixels, masked);
  EXPECT_TRUE(same_items(download_sync(context, pixels.view()), expected));
  constexpr std::size_t counters_of_a_thread = 300 << 10;
  const auto* cpu = dynamic_cast<cpu_context*>(&context);
  EXPECT_LE(context.scratch_bytes(),
            (65U << 20) + (cpu == nullptr ? 0 : cpu->threads() * counters_of_a_thread));
}

MUSTER_BACKEND_SUITE(Equalize);

TEST_P(Equalize, SpreadsLevelsByTheirRanks) {
  EXPECT_TRUE(same_items(mapped(context(), gray{6, 1, {9, 7, 7, 8, 20, 9}}), {191, 0, 0, 64, 255, 191}));
  EXPECT_TRUE(same_items(mapped(context(), deep{3, 1, {65'535, 300, 301}}), {65'535, 0, 32'768}));
}

TEST_P(Equalize, LeavesOneLevelAsItIs) {
  const gray constant{70, 3, std::vector<std::uint8_t>(210, 77)};
  EXPECT_TRUE(same_items(mapped(context(), constant), constant.pixels));
  const gray pixels{4, 1, {5, 9, 9, 200}};
  EXPECT_TRUE(same_items(mapped(context(), pixels, {}, {4, 1, {0, 1, 1, 0}}), pixels.pixels));
  EXPECT_TRUE(same_items(mapped(context(), pixels, {}, {4, 1}), pixels.pixels));
}

TEST_P(Equalize, MapsThePixelsThatTheMaskLeavesOut) {
  EXPECT_TRUE(
      same_items(mapped(context(), gray{6, 1, {1, 10, 20, 25, 30, 99}}, {}, {6, 1, {0, 1, 1, 0, 1, 0}}),
                 {0, 0, 128, 128, 255, 255}));
}

TEST_P(Equalize, EqualsOpenCV) {
  for (const int limit : {2, 11, 256})
    EXPECT_TRUE(equals_opencv(context(), noise<std::uint8_t>(131, 37, limit)));
}

TEST_P(Equalize, LargePhotographs) {
  for (const char* name : photograph_names) {
    EXPECT_TRUE(equals_opencv(context(), photograph(name))) << name;
    EXPECT_TRUE(matches_reference(context(), deepened(photograph(name)))) << name;
  }
}

// The CPU counts a repeated group of 16-bit pixels at once.
TEST_P(Equalize, LargeImageOfRepeatingPatterns) {
  deep pixels = noise<std::uint16_t>(1031, 600, 65'536);
  for (int y = 0; y < pixels.height; ++y) {
    const int period = 1 + y % 5;
    for (int x = period; x < pixels.width - y; ++x) pixels.at(x, y) = pixels.at(x - period, y);
  }
  EXPECT_TRUE(matches_reference(context(), pixels));
  EXPECT_TRUE(equals_opencv(context(), pixels, {2000, 3, 2}));
}

// Past 2²⁴ a count no longer fits a float.
TEST_P(Equalize, LargeCountsRoundAsInOpenCV) {
  EXPECT_TRUE(equals_opencv(context(), noise<std::uint8_t>(4500, 4001, 251)));
}

TEST_P(Equalize, WorksInPlace) {
  EXPECT_TRUE(works_in_place<std::uint8_t>(context(), equalize_options{}));
  EXPECT_TRUE(works_in_place<std::uint16_t>(context(), equalize_options{}));
}

TEST_P(Equalize, RefusesTheSameStartWithOtherStrides) {
  const image<std::uint8_t> pixels{context(), {8, 8}};
  const image_view<std::uint8_t> packed{pixels.data(), pixels.memory(), {4, 8}};
  EXPECT_ERROR(overlap, equalize(context(), pixels.crop(0, 0, 4, 8), packed));
  EXPECT_ERROR(overlap, clahe(context(), pixels.crop(0, 0, 4, 8), packed));
}

TEST_P(Equalize, LargeBatchStaysWithinItsScratch) {
  expect_groups_of_frames(context(), 230, equalize_options{});
}

MUSTER_BACKEND_SUITE(Clahe);

TEST_P(Clahe, EqualsOpenCVAtEveryClipLimit) {
  for (const double clip_limit : {0.0, 0.01, 1.5, 5.0, 40.0, 1000.0})
    EXPECT_TRUE(equals_opencv(context(), noise<std::uint8_t>(96, 50, 23), {clip_limit, 3, 2}));
  EXPECT_TRUE(equals_opencv(context(), noise<std::uint16_t>(61, 40, 300), {500, 2, 2}));
}

// Only the first divides both ways, and the last have more tiles than pixels.
TEST_P(Clahe, PadsAsOpenCVDoes) {
  for (const extent size : {extent{40, 12}, {41, 12}, {40, 13}, {143, 35}, {3, 2}, {1, 1}, {1, 50}})
    EXPECT_TRUE(equals_opencv(context(), noise<std::uint8_t>(size.width, size.height, 256), {4, 5, 3}));
}

// Several blocks of a GPU share such a tile, and the CPU cuts it into patches.
TEST_P(Clahe, OneWideTile) {
  EXPECT_TRUE(equals_opencv(context(), noise<std::uint8_t>(1100, 31, 40), {2, 1, 1}));
  EXPECT_TRUE(equals_opencv(context(), noise<std::uint16_t>(1100, 9, 65'536), {2, 1, 1}));
}

TEST_P(Clahe, ConstantImage) {
  EXPECT_TRUE(equals_opencv(context(), gray{90, 30, std::vector<std::uint8_t>(2700, 255)}, {3, 2, 2}));
}

TEST_P(Clahe, ALimitPastTheTilesAreaIsNoLimit) {
  const gray pixels = noise<std::uint8_t>(40, 20, 3);
  EXPECT_TRUE(same_items(mapped(context(), pixels, clahe_options{1e308, 2, 2}),
                         mapped(context(), pixels, clahe_options{0, 2, 2})));
}

TEST_P(Clahe, LargePhotographs) {
  for (const char* name : photograph_names) {
    const gray pixels = photograph(name);
    for (const clahe_options options : {clahe_options{}, {5}, {2, 13, 7}, {0, 1, 3}, {3, 256, 256}})
      EXPECT_TRUE(equals_opencv(context(), pixels, options)) << name;
    for (const clahe_options options : {clahe_options{}, {5}, {700, 3, 5}})
      EXPECT_TRUE(equals_opencv(context(), deepened(pixels), options)) << name;
  }
}

TEST_P(Clahe, ATileWithNothingAdmittedKeepsItsLevels) {
  const gray pixels = noise<std::uint8_t>(64, 16, 90);
  gray mask{64, 16};
  EXPECT_TRUE(same_items(mapped(context(), pixels, clahe_options{2, 2, 1}, mask), pixels.pixels));
  for (int y = 0; y < mask.height; ++y) std::fill_n(&mask.at(0, y), 20, 1);
  EXPECT_TRUE(matches_reference(context(), pixels, clahe_options{2, 2, 1}, mask));
  EXPECT_TRUE(matches_reference(context(), deepened(pixels), clahe_options{2, 2, 1}, mask));
}

TEST_P(Clahe, WorksInPlace) {
  EXPECT_TRUE(works_in_place<std::uint8_t>(context(), clahe_options{3, 4, 2}));
  EXPECT_TRUE(works_in_place<std::uint16_t>(context(), clahe_options{3, 2, 1}));
}

TEST_P(Clahe, LargeBatchStaysWithinItsScratch) {
  expect_groups_of_frames(context(), 100, clahe_options{2, 3, 2});
}

TEST_P(Clahe, RefusesBadOptions) {
  const image<std::uint8_t> pixels{context(), {8, 8}};
  for (const double limit :
       {-1.0, std::numeric_limits<double>::infinity(), std::numeric_limits<double>::quiet_NaN()})
    EXPECT_ERROR(invalid_argument, clahe(context(), pixels, pixels, {.clip_limit = limit}));
  EXPECT_ERROR(invalid_argument, clahe(context(), pixels, pixels, {.tiles_x = 0}));
  EXPECT_ERROR(invalid_argument, clahe(context(), pixels, pixels, {.tiles_y = -3}));
  EXPECT_ERROR(too_large, clahe(context(), pixels, pixels, {.tiles_x = max_clahe_tiles + 1, .tiles_y = 1}));
  EXPECT_ERROR(too_large, clahe(context(), pixels, pixels, {.tiles_x = 1 << 16, .tiles_y = 1 << 16}));
  const image<std::uint16_t> words{context(), {8, 8}};
  EXPECT_ERROR(too_large,
               clahe(context(), words, words, {.tiles_x = 1, .tiles_y = max_deep_clahe_tiles + 1}));

  // No pixel is touched before the refusal.
  const image_view<std::uint8_t> vast{pixels.data(), pixels.memory(), {1 << 16, 1 << 15}};
  EXPECT_ERROR(too_large, clahe(context(), vast, vast, {.tiles_x = 1, .tiles_y = 1}));
}

}  // namespace
}  // namespace muster::tests
