// Which bin a sample lands in, against exact arithmetic, for every sample type.

#include <algorithm>
#include <cmath>
#include <limits>

#include "muster/histogram.hpp"
#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/samples.hpp"

namespace muster::tests {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

struct even_bins {
  int bins;
  double low;
  double high;
};

bin_totals count_samples(context& context, sample_type type, const std::vector<double>& values, int bins,
                         const histogram_options& options) {
  const bytes samples = encode(type, values);
  const array<std::byte> stored = upload(context, host_view(samples));
  const bin_counts counts{context, bins};
  histogram(context, any_view{stored.data(), context.memory(), type, 1, std::ssize(values)}, counts, options);
  return counts.fetch_sync(context);
}

// Roughly where the edges are: all of them if they are few, else those at both ends and some between.
std::vector<double> some_edges(const even_bins& rule) {
  constexpr int most = 300;
  random_numbers random{1};
  std::vector<double> edges;
  const auto add = [&](double edge) {
    edges.push_back(rule.low + (rule.high - rule.low) * edge / rule.bins);
  };
  for (int edge = 0; edge <= std::min(rule.bins, most); ++edge) add(edge);
  for (int step = 0; step < most && rule.bins > most; ++step) {
    add(rule.bins - step);
    add(random.below(static_cast<std::uint64_t>(rule.bins)));
  }
  return edges;
}

void expect_exact(context& context, sample_type type, const even_bins& rule) {
  const std::vector<double> values = telling_values(type, some_edges(rule));
  EXPECT_TRUE(same_totals(
      count_samples(context, type, values, rule.bins, {.range = value_range{rule.low, rule.high}}),
      reference::even_histogram(values, rule.bins, rule.low, rule.high)))
      << name_of(type) << " in " << rule.bins << " bins over [" << text_of(rule.low) << ", "
      << text_of(rule.high) << ")";
}

void expect_exact_for_all_types(context& context, const std::vector<even_bins>& rules) {
  for (const sample_type type : all_sample_types) {
    for (const even_bins& rule : rules) expect_exact(context, type, rule);
  }
}

// The reference is worth trusting only if it gets right what rounded arithmetic gets wrong.
TEST(HistogramReference, DecidesCasesThatDoublesCannot) {
  EXPECT_TRUE(same_items(reference::even_histogram({1}, 2, 1e-300, 2).counts, {1, 0}));
  EXPECT_TRUE(same_items(reference::even_histogram({1}, 2, -1e-300, 2).counts, {0, 1}));
  EXPECT_TRUE(same_items(reference::even_histogram({-1, -0.0, 0, 1}, 2, -1e290, 1e290).counts, {1, 3}));
}

MUSTER_BACKEND_SUITE(HistogramBins);

TEST_P(HistogramBins, WholeNumberBounds) {
  expect_exact_for_all_types(context(), {{1, 0, 1},
                                         {1, 3, 100},
                                         {7, 0, 12},
                                         {10, -100, 100},
                                         {255, 0, 256},
                                         {256, 0, 255},
                                         {1000, 0, 4096},
                                         {4096, 0, 4096},
                                         {3, 1, 0x1p31 - 1}});
}

TEST_P(HistogramBins, FractionalBounds) {
  expect_exact_for_all_types(context(), {{10, 0, 1},
                                         {3, 0.1, 0.7},
                                         {256, -0.5, 255.5},
                                         {49, 0.1, 98.1},
                                         {30, -1.0 / 3, 100.0 / 7},
                                         {2, 1e-300, 2},
                                         {2, -1e-300, 2},
                                         {100, 1e9 + 0.25, 1e9 + 1000}});
}

TEST_P(HistogramBins, BoundsOutsideTheType) {
  expect_exact_for_all_types(context(), {{9, -1000, 70'000},
                                         {1001, -0x1p33, 0x1p34},
                                         {2, -1e290, 1e290},
                                         {5, -1e39, 1e39},
                                         {4, 1e40, 1e50},
                                         {4, -1e50, -1e40}});
}

TEST_P(HistogramBins, MoreBinsThanValues) {
  expect_exact_for_all_types(context(), {{1000, 5, 8},
                                         {999, 0, 256},
                                         {64, 1, 1 + 0x1p-22},
                                         {7, 1, 1 + 0x1p-52},
                                         {50, -1e-44, 1e-44},
                                         {3, -5e-324, 5e-324},
                                         {16, 0, 1e-38}});
}

TEST_P(HistogramBins, TheWholeTypeInAnyNumberOfBins) {
  for (const sample_type type : all_sample_types) {
    for (const int bins : {1, 100, 257, 20'000, 65'535, 65'536}) {
      expect_exact(context(), type, {bins, lowest_of(type), highest_of(type) + 1});
    }
  }
}

TEST_P(HistogramBins, LargeNumberOfBins) {
  for (const sample_type type : all_sample_types) {
    expect_exact(context(), type, {1 << 20, lowest_of(type), highest_of(type) + 1});
    expect_exact(context(), type, {(1 << 20) - 3, -0.3, 60'000.7});
  }
}

TEST_P(HistogramBins, IntegersDefaultToTheirWholeRange) {
  for (const sample_type type : all_sample_types) {
    if (type == sample_type::float32) continue;
    const even_bins rule{256, lowest_of(type), highest_of(type) + 1};
    const std::vector<double> values = telling_values(type, some_edges(rule));
    EXPECT_TRUE(same_totals(count_samples(context(), type, values, rule.bins, {}),
                            reference::even_histogram(values, rule.bins, rule.low, rule.high)))
        << name_of(type);
  }
}

TEST_P(HistogramBins, GivenEdges) {
  std::vector<double> squares;
  for (int root = -40; root < 3000; ++root) squares.push_back(root * std::abs(root) / 7.0);
  const std::vector<std::vector<double>> cases{
      {0, 1},
      {-infinity, infinity},
      {-infinity, -0.0, infinity},
      {-1e300, -128, -1e-50, 1e-50, 0.1, 0.2, 1, 254.5, 255, 16'777'217, 0x1p32, 1e300},
      squares};
  for (const std::vector<double>& edges : cases) {
    const bin_edges checked{context(), edges};
    for (const sample_type type : all_sample_types) {
      const std::vector<double> values = telling_values(type, edges);
      EXPECT_TRUE(same_totals(count_samples(context(), type, values, checked.bins(), {.edges = &checked}),
                              reference::uneven_histogram(values, edges)))
          << name_of(type) << " with " << edges.size() << " edges from " << edges.front();
    }
  }
}

TEST_P(HistogramBins, TwelveIntegersInSevenBins) {
  const std::vector<double> values{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  for (const sample_type type : all_sample_types) {
    EXPECT_TRUE(same_totals(count_samples(context(), type, values, 7, {.range = value_range{0, 12}}),
                            {.counts = {2, 2, 2, 1, 2, 2, 1}}))
        << name_of(type);
  }
}

TEST_P(HistogramBins, EveryInt16ValueInAHundredBins) {
  std::vector<double> values;
  for (int value = INT16_MIN; value <= INT16_MAX; ++value) values.push_back(value);
  const bin_totals totals =
      count_samples(context(), sample_type::int16, values, 100, {.range = value_range{-32'768, 32'768}});
  for (const std::uint64_t count : totals.counts) ASSERT_TRUE(count == 655 || count == 656) << count;
  EXPECT_TRUE(same_totals(totals, reference::even_histogram(values, 100, -32'768, 32'768)));
}

TEST_P(HistogramBins, NanAndInfinityAreReportedApart) {
  const bin_totals totals = count_samples(context(), sample_type::float32, {std::nan(""), 0.5, infinity}, 1,
                                          {.range = value_range{0, 1}});
  EXPECT_TRUE(same_totals(totals, {.counts = {1}, .above = 1, .nan = 1}));
}

}  // namespace
}  // namespace muster::tests
