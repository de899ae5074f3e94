#include <algorithm>
#include <cmath>
#include <limits>
#include <opencv2/imgproc.hpp>

#include "muster/percentiles.hpp"
#include "muster/select.hpp"
#include "muster/threshold.hpp"
#include "reference/contrast.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"

namespace muster::tests {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double lost = incomplete_level;
constexpr double infinity = std::numeric_limits<double>::infinity();

using doubles = std::vector<double>;

// Rows of counts with equally many bins, as the channels of one frame.
class given_counts {
 public:
  given_counts(context& context, const std::vector<bin_totals>& rows) {
    std::vector<std::uint64_t> words;
    for (const bin_totals& row : rows) {
      words.insert(words.end(), row.counts.begin(), row.counts.end());
      words.insert(words.end(), {row.below, row.above, row.nan, row.incomplete ? 1U : 0U});
    }
    words_ = upload(context, host_view(words));
    view_ = {words_.data(), words_.memory(), static_cast<int>(rows[0].counts.size()),
             static_cast<int>(rows.size())};
  }

  [[nodiscard]] bin_counts_view view() const { return view_; }

 private:
  array<std::uint64_t> words_;
  bin_counts_view view_;
};

doubles otsu_of(context& context, const std::vector<bin_totals>& rows,
                const otsu_counts_options& options = {}) {
  const given_counts counts{context, rows};
  const array<double> levels{context, std::ssize(rows)};
  otsu(context, counts.view(), levels, options);
  return download_sync(context, levels.view());
}

template <class Pixel>
int otsu_of(context& context, const picture<Pixel>& pixels) {
  const image<Pixel> input = upload(context, pixels.view());
  const array<double> level{context, 1};
  otsu(context, input, level);
  return static_cast<int>(download_sync(context, level.view())[0]);
}

// Where OpenCV's level differs it must be as good, to within its own rounding.
template <class Pixel>
void expect_opencvs_level(context& context, const picture<Pixel>& pixels) {
  const reference::level_counts counts = reference::count_levels(reference::converted<int>(pixels), {});
  cv::Mat unused;
  const auto theirs = static_cast<int>(
      cv::threshold(cv::Mat{pixels.pixels}.reshape(1, pixels.height), unused, 0, 1, cv::THRESH_OTSU));
  const int ours = otsu_of(context, pixels);
  EXPECT_EQ(ours, reference::otsu(counts));
  const auto best = static_cast<double>(reference::variance_between(counts, ours));
  EXPECT_NEAR(static_cast<double>(reference::variance_between(counts, theirs)), best, best * 1e-13)
      << ours << " and " << theirs;
}

MUSTER_BACKEND_SUITE(Otsu);

TEST_P(Otsu, EqualsOpenCV) {
  for (const int limit : {1, 2, 7, 256}) expect_opencvs_level(context(), noise<std::uint8_t>(53, 31, limit));
  for (const int limit : {4096, 65'536}) expect_opencvs_level(context(), noise<std::uint16_t>(53, 31, limit));
}

TEST_P(Otsu, LargePhotographs) {
  for (const char* name : photograph_names) {
    const picture<std::uint8_t> pixels = photograph(name);
    picture<std::uint16_t> deep = noise<std::uint16_t>(pixels.width, pixels.height, 256);
    for (std::size_t index = 0; index < deep.pixels.size(); ++index)
      deep.pixels[index] = static_cast<std::uint16_t>(deep.pixels[index] + 256 * pixels.pixels[index]);
    expect_opencvs_level(context(), pixels);
    expect_opencvs_level(context(), deep);
  }
}

TEST_P(Otsu, GivesZeroWithNothingToSplit) {
  EXPECT_EQ(otsu_of(context(), picture<std::uint8_t>{3, 1, {90, 90, 90}}), 0);
  EXPECT_EQ(otsu_of(context(), picture<std::uint16_t>{0, 4}), 0);
  EXPECT_TRUE(same_items(otsu_of(context(), {{{0, 0, 0}}, {{0, 0, 5}}}), {0, 0}));
}

// On a GPU the tied splits lie in one lane, one warp, one block and two. The bins don't share out evenly.
TEST_P(Otsu, TakesTheLowestOfEqualSplits) {
  for (const int step : {1, 20, 300, 8000}) {
    bin_totals row{std::vector<std::uint64_t>(17'001)};
    for (const int bin : {9, 9 + step, 9 + 2 * step}) row.counts[bin] = 123'456'789'012;
    EXPECT_TRUE(same_items(otsu_of(context(), {row}), {9})) << step;
  }
}

TEST_P(Otsu, FindsEachLongRowsSplitWhereverItLies) {
  std::vector<bin_totals> rows(2, {std::vector<std::uint64_t>(9001)});
  for (const int bin : {0, 3, 4000}) rows[0].counts[bin] = 5;
  for (const int bin : {8000, 8100, 9000}) rows[1].counts[bin] = 5;
  EXPECT_TRUE(same_items(otsu_of(context(), rows), {3, 8100}));
}

TEST_P(Otsu, SkipsAClassThatIsTooSmall) {
  constexpr std::uint64_t enough = (1 << 23) - 1;
  EXPECT_TRUE(same_items(otsu_of(context(), {{{0, enough, 1}}, {{0, enough + 1, 1}}, {{0, 1, enough + 1}}}),
                         {1, 0, 0}));
}

TEST_P(Otsu, GivesNaNForCountsThatAreIncompleteOrTooGreat) {
  constexpr std::uint64_t half = std::uint64_t{1} << 63;
  EXPECT_TRUE(same_items(otsu_of(context(), {{.counts = {0, 4, 0, 4}, .below = 99, .above = 7, .nan = 5},
                                             {.counts = {0, 4, 0, 4}, .incomplete = true},
                                             {{0, half / 8, 0, half / 8}},
                                             {{0, half / 4, 0, half / 4}},
                                             {{half, half, 1, 1}}}),
                         {1, lost, 1, lost, lost}));
}

TEST_P(Otsu, WithARangeGivesTheLastValueOfTheBin) {
  const bin_totals row{{3, 3, 0, 5}};
  EXPECT_TRUE(same_items(otsu_of(context(), {row}, {value_range{10, 18}}), {std::nextafter(14.0, 0.0)}));
  EXPECT_TRUE(same_items(otsu_of(context(), {row}, {value_range{-1, 1}}), {std::nextafter(0.0, -1.0)}));
  // The double nearest to a third is less than a third.
  EXPECT_TRUE(same_items(otsu_of(context(), {{{3, 0, 5}}}, {value_range{0, 1}}), {1.0 / 3}));
}

TEST_P(Otsu, LargeBatchGoesInGroups) {
  constexpr int batch = 300;
  const picture<std::uint16_t> rows = noise<std::uint16_t>(20, batch, 65'536);
  const image<std::uint16_t> frames =
      upload(context(), image_view{rows.pixels.data(), memory_kind::host, {20, 1, batch}});
  const array<double> levels{context(), batch};
  otsu(context(), frames, levels);
  doubles expected;
  for (int frame = 0; frame < batch; ++frame) {
    expected.push_back(
        reference::otsu(reference::count_levels({20, 1, {&rows.at(0, frame), &rows.at(0, frame) + 20}}, {})));
  }
  EXPECT_TRUE(same_items(download_sync(context(), levels.view()), expected));
  EXPECT_LE(context().scratch_bytes(), 65U << 20);
}

TEST_P(Otsu, RefusesBadLevels) {
  const image<std::uint8_t> pixels{context(), {8, 2, 2}};
  const bin_counts counts{context(), 4, 3};
  const array<double> levels{context(), 3};
  const memory_kind elsewhere =
      context().memory() == memory_kind::host ? memory_kind::device : memory_kind::host;
  EXPECT_ERROR(invalid_argument, otsu(context(), pixels, levels));
  EXPECT_ERROR(invalid_argument, otsu(context(), counts, levels.slice(0, 1)));
  EXPECT_ERROR(invalid_argument, otsu(context(), counts, levels, {.range = value_range{1, 1}}));
  EXPECT_ERROR(wrong_memory, otsu(context(), pixels, {levels.data(), elsewhere, 2}));
  EXPECT_ERROR(overlap,
               otsu(context(), pixels, {reinterpret_cast<double*>(pixels.data()), pixels.memory(), 2}));
  EXPECT_ERROR(overlap,
               otsu(context(), counts, {reinterpret_cast<double*>(counts.data()), counts.memory(), 3}));
}

doubles percentiles_of(context& context, const std::vector<bin_totals>& rows, const doubles& percents,
                       const percentiles_options& options = {}) {
  const given_counts counts{context, rows};
  const array<double> values{context, std::ssize(rows) * std::ssize(percents)};
  percentiles(context, counts.view(), percents, values, options);
  return download_sync(context, values.view());
}

MUSTER_BACKEND_SUITE(Percentiles);

TEST_P(Percentiles, AreTheSamplesOfTheNearestRanks) {
  random_numbers random{3};
  for (const int bins : {1, 126, 256, 5000}) {
    bin_totals row{std::vector<std::uint64_t>(bins)};
    doubles samples(777);
    for (double& sample : samples) ++row.counts[static_cast<std::size_t>(sample = random.below(bins))];
    doubles percents;
    doubles expected;
    for (int index = 0; index < max_percents; ++index) {
      const auto hundredths = static_cast<int>(index < 2 ? index * 10'000 : random.below(10'001));
      percents.push_back(hundredths / 100.0);
      expected.push_back(reference::percentile(samples, hundredths));
    }
    EXPECT_TRUE(same_items(percentiles_of(context(), {row}, percents), expected)) << bins;
  }
}

// The double 99.9 is a little more than 99.9.
TEST_P(Percentiles, TakeAPercentAsItIsWritten) {
  EXPECT_TRUE(same_items(percentiles_of(context(), {{{999, 1}}}, {99.9, 99.9000001}), {0, 1}));
  constexpr std::uint64_t many = std::uint64_t{1} << 62;
  EXPECT_TRUE(same_items(percentiles_of(context(), {{{many, many}}, {{many, many + 1}}}, {50}), {0, 1}));
}

TEST_P(Percentiles, RankSamplesOutsideTheBinsButNotNaN) {
  const bin_totals row{.counts = {0, 1, 1}, .below = 1, .above = 1, .nan = 1000};
  EXPECT_TRUE(same_items(percentiles_of(context(), {row}, {0, 25, 26, 75, 76, 100}),
                         {-infinity, -infinity, 1, 2, infinity, infinity}));
}

TEST_P(Percentiles, AreNaNForCountsThatAreEmptyIncompleteOrTooGreat) {
  const std::vector<bin_totals> rows{
      {{1, 1}}, {.counts = {0, 0}, .nan = 4}, {.counts = {1, 1}, .incomplete = true}, {{UINT64_MAX, 2}}};
  EXPECT_TRUE(
      same_items(percentiles_of(context(), rows, {100, 0}), {1, nan, lost, lost, 0, nan, lost, lost}));
}

TEST_P(Percentiles, OfIncompleteCountsMarkASelectionIncomplete) {
  const given_counts counts{context(), {{{1, 1}}, {{0, 0}}, {.counts = {1, 1}, .incomplete = true}}};
  const array<double> levels{context(), 3};
  percentiles(context(), counts.view(), std::array{0.0}, levels);
  const std::vector<std::uint8_t> ones(3, 1);
  const image<std::uint8_t> frames = upload(context(), image_view{ones.data(), memory_kind::host, {1, 1, 3}});
  const list<point> points{context(), 1, 3};
  select(context(), frames, points, above_levels(levels));
  EXPECT_EQ(points.states_sync(context()), (std::vector<list_state>{{1, 0}, {0, 0}, {0, 1}}));
  const list<std::uint8_t> values{context(), 1, 3};
  select(context(), frames, values, below_levels(levels));
  EXPECT_EQ(values.states_sync(context()), (std::vector<list_state>{{0, 0}, {0, 0}, {0, 1}}));
}

TEST_P(Percentiles, AreTheLeastValuesOfTheirBins) {
  const bin_totals row{{1, 1, 1}};
  const doubles percents{0, 50, 100};
  EXPECT_TRUE(
      same_items(percentiles_of(context(), {row}, percents, {.range = value_range{-2, 4}}), {-2, 0, 2}));
  EXPECT_TRUE(same_items(percentiles_of(context(), {row}, percents, {.range = value_range{0, 1}}),
                         {0, std::nextafter(1.0 / 3, 1.0), std::nextafter(2.0 / 3, 1.0)}));
  // These edges are 2⁻⁶⁰ and 2⁻⁵⁹ past whole numbers.
  EXPECT_TRUE(same_items(percentiles_of(context(), {row}, percents, {.range = value_range{-3, 0x3p-60}}),
                         {-3, std::nextafter(-2.0, 0.0), std::nextafter(-1.0, 0.0)}));
  const bin_edges edges{context(), doubles{-infinity, 0.1, 7, 8}};
  EXPECT_TRUE(same_items(percentiles_of(context(), {row}, percents, {.edges = &edges}), {-infinity, 0.1, 7}));
}

TEST_P(Percentiles, GiveLevelsForEachFrame) {
  const std::vector<std::uint8_t> pixels{1, 2, 3, 4, 5, 90, 70, 50, 30, 10};
  const image<std::uint8_t> frames =
      upload(context(), image_view{pixels.data(), memory_kind::host, {5, 1, 2}});
  const bin_counts counts{context(), 256, 1, 2};
  const array<double> levels{context(), 4};
  histogram(context(), frames, counts);
  percentiles(context(), counts, doubles{20, 80}, levels);
  threshold(context(), frames, frames, between_levels(levels.slice(0, 2), levels.slice(2, 2)));
  EXPECT_TRUE(same_items(download_sync(context(), frames.view()), {0, 255, 255, 0, 0, 0, 0, 255, 255, 0}));
}

TEST_P(Percentiles, RefuseBadArguments) {
  const bin_counts counts{context(), 2};
  const array<double> values{context(), max_percents + 1};
  const array_view<double> one = values.slice(0, 1);
  const doubles median{50};
  const bin_edges edges{context(), doubles{0, 1}};
  for (const double percent : {-0.1, 100.1, nan})
    EXPECT_ERROR(invalid_argument, percentiles(context(), counts, doubles{percent}, one));
  EXPECT_ERROR(too_large, percentiles(context(), counts, doubles(max_percents + 1), values));
  EXPECT_ERROR(invalid_argument, percentiles(context(), counts, median, values));
  EXPECT_ERROR(invalid_argument, percentiles(context(), counts, median, one, {.edges = &edges}));
  EXPECT_ERROR(invalid_argument, percentiles(context(), counts, median, one, {.range = value_range{2, 1}}));
  EXPECT_ERROR(overlap, percentiles(context(), counts, median,
                                    {reinterpret_cast<double*>(counts.data()), counts.memory(), 1}));
}

}  // namespace
}  // namespace muster::tests
