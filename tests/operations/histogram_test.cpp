// histogram's channels, batches, options and known pitfalls. histogram_bins_test.cpp has the edges.

#include "muster/histogram.hpp"

#include <cmath>

#include "reference/reference.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"
#include "support/placed_image.hpp"
#include "support/samples.hpp"

namespace muster::tests {
namespace {

struct interleaved_case {
  sample_type type;
  int channels;
  extent size;
  int bins;
  layout shape = {};
  bool masked = false;
};

// Samples run a little past both ends of the range.
void expect_rows_match(context& context, const interleaved_case& setting) {
  const auto [type, channels, size, bins, shape, masked] = setting;
  SCOPED_TRACE(testing::Message() << channels << " channels of " << name_of(type) << ", " << text_of(size)
                                  << ", " << bins << " bins, " << shape << (masked ? ", masked" : ""));
  const double limit = std::min(highest_of(type), 70'000.0);
  const value_range range{3, limit - 5};
  const std::vector<double> values =
      noise<double>(size.width * channels, size.height * size.batch, static_cast<std::uint64_t>(limit))
          .pixels;
  const auto sample_size = static_cast<std::size_t>(size_of(type));
  placed_image placed{context, size, {sample_size * static_cast<std::size_t>(channels), sample_size}, shape};
  placed.write(encode(type, values));
  const image_view<std::byte> view = placed.view();
  const picture<std::uint8_t> admits = noise<std::uint8_t>(size.width, size.height, 3, 2);
  const image<std::uint8_t> mask = upload(context, admits.view());

  const bin_counts counts{context, bins, channels, size.batch};
  histogram(context,
            {view.data(), view.memory(), type, channels, size, view.row_stride(), view.frame_stride()},
            counts, {.range = range, .mask = masked ? mask_view{mask} : mask_view{}});

  const auto channel_count = static_cast<std::size_t>(channels);
  const std::vector<bin_totals> rows = counts.fetch_batch_sync(context);
  ASSERT_EQ(std::ssize(rows), size.batch * channels);
  for (std::size_t row = 0; row < rows.size(); ++row) {
    const std::size_t first_pixel = row / channel_count * admits.pixels.size();
    std::vector<double> own;
    for (std::size_t index = 0; index < admits.pixels.size(); ++index) {
      if (masked && admits.pixels[index] == 0) continue;
      own.push_back(values[(first_pixel + index) * channel_count + row % channel_count]);
    }
    ASSERT_TRUE(same_totals(rows[row], reference::even_histogram(own, bins, range.low, range.high)))
        << "row " << row;
  }
}

MUSTER_BACKEND_SUITE(Histogram);

TEST_P(Histogram, OneToFourChannelsOfEveryType) {
  for (const sample_type type : all_sample_types) {
    for (int channels = 1; channels <= max_channels; ++channels) {
      expect_rows_match(context(), {type, channels, {64, 20, 2}, 37});
      expect_rows_match(context(), {type, channels, {53, 11, 2}, 37, {.offset = 1, .row_padding = 3}, true});
      expect_rows_match(context(), {type, channels, {29, 3}, 37, {.fenced = fence::after_rows}});
    }
  }
}

TEST_P(Histogram, LargeImagesWithFewAndManyBins) {
  for (const int bins : {64, 1024, 4096, 30'000, 65'536}) {
    expect_rows_match(context(), {sample_type::uint16, 1, {1201, 901}, bins, {.offset = 1}});
  }
  expect_rows_match(context(), {sample_type::uint8, 4, {701, 501}, 256});
  expect_rows_match(context(), {sample_type::uint16, 3, {501, 301, 2}, 65'536, {.row_padding = 1}, true});
  expect_rows_match(context(), {sample_type::float32, 2, {701, 501}, 100'000});
}

TEST_P(Histogram, LargeBatch) {
  expect_rows_match(context(), {sample_type::uint8, 1, {3, 2, 66'000}, 4});
  expect_rows_match(context(), {sample_type::int16, 2, {3, 2, 66'000}, 4});
}

TEST_P(Histogram, CountsPhotographs) {
  for (const char* name : photograph_names) {
    const picture<std::uint8_t> gray = photograph(name);
    bin_totals expected{.counts = std::vector<std::uint64_t>(256)};
    for (const std::uint8_t value : gray.pixels) ++expected.counts[value];
    const image<std::uint8_t> input = upload(context(), gray.view());
    const bin_counts counts{context(), 256};
    histogram(context(), input, counts);
    EXPECT_TRUE(same_totals(counts.fetch_sync(context()), expected)) << name;
  }
}

// The CPU counts these in pairs. With few levels, each pair's small counter wraps many times.
TEST_P(Histogram, LargeNoiseOfFewAndManyLevels) {
  for (const std::uint64_t levels : {3U, 256U}) {
    const picture<std::uint8_t> gray = noise<std::uint8_t>(2311, 2003, levels);
    bin_totals expected{.counts = std::vector<std::uint64_t>(256)};
    for (int y = 0; y < gray.height; ++y) {
      for (int x = 1; x < gray.width; ++x) ++expected.counts[gray.at(x, y)];
    }
    const image<std::uint8_t> input = upload(context(), gray.view());
    const bin_counts counts{context(), 256};
    histogram(context(), input.crop(1, 0, gray.width - 1, gray.height), counts);
    EXPECT_TRUE(same_totals(counts.fetch_sync(context()), expected)) << levels << " levels";
  }
}

TEST_P(Histogram, CropAtAnOddColumnCountsOnlyItsOwnPixels) {
  picture<std::uint8_t> framed{16, 12};
  for (int y = 1; y <= 10; ++y) std::fill_n(&framed.at(1, y), 10, 200);
  const image<std::uint8_t> input = upload(context(), framed.view());
  const bin_counts counts{context(), 2};
  histogram(context(), input.crop(1, 1, 10, 10), counts);
  EXPECT_TRUE(same_totals(counts.fetch_sync(context()), {.counts = {0, 100}}));
}

// Past 2²⁴ a float count sticks, and long before that a 16-bit private counter wraps.
template <class T>
void expect_constant_image_in_one_bin(context& context, int bins) {
  constexpr int side = 4097;
  constexpr T value = 77;
  const picture<T> flat{side, side, std::vector<T>(item_count({side, side}), value)};
  const image<T> input = upload(context, flat.view());
  const bin_counts counts{context, bins};
  histogram(context, input, counts, {.range = value_range{0, static_cast<double>(bins)}});
  bin_totals expected{.counts = std::vector<std::uint64_t>(static_cast<std::size_t>(bins))};
  expected.counts[static_cast<std::size_t>(value)] = 16'785'409;
  EXPECT_TRUE(same_totals(counts.fetch_sync(context), expected)) << bins << " bins";
}

TEST_P(Histogram, LargeConstantImageFillsOneBin) {
  expect_constant_image_in_one_bin<std::uint8_t>(context(), 256);
  expect_constant_image_in_one_bin<std::uint16_t>(context(), 65'536);
  expect_constant_image_in_one_bin<float>(context(), 100);
}

TEST_P(Histogram, AccumulateAddsToEveryWordAndKeepsTheFlag) {
  constexpr std::uint64_t almost = UINT32_MAX;
  const std::vector<std::uint64_t> earlier{almost, 5, almost, almost, 7, 1};
  for (const sample_type type : all_sample_types) {
    const array<std::uint64_t> words = upload(context(), host_view(earlier));
    const bin_counts_view counts{words.data(), words.memory(), 2};
    const bytes samples = encode(type, {0, 1, 1, 2, 3, 9, 9, 9});
    const array<std::byte> stored = upload(context(), host_view(samples));
    for (const std::int64_t length : {8, 0, 2}) {
      histogram(context(), {stored.data(), stored.memory(), type, 1, length}, counts,
                {.range = value_range{1, 3}, .accumulate = true});
    }
    EXPECT_TRUE(same_totals(
        counts.fetch_partial_sync(context()),
        {.counts = {almost + 3, 6}, .below = almost + 2, .above = almost + 4, .nan = 7, .incomplete = true}))
        << name_of(type);
  }
}

TEST_P(Histogram, RefusesBadOptionsAndLeavesTheCounts) {
  const std::vector<float> values{1, 2};
  const array<float> input = upload(context(), host_view(values));
  const bin_counts counts{context(), 2};
  const value_range proper{0, 4};
  histogram(context(), input, counts, {.range = proper});

  EXPECT_ERROR(invalid_argument, histogram(context(), input, counts));
  for (const value_range range : {value_range{1, 1}, {2, 1}, {0, std::nan("")}, {0, HUGE_VAL}, {-1e291, 0}}) {
    EXPECT_ERROR(invalid_argument, histogram(context(), input, counts, {.range = range}))
        << range.low << " to " << range.high;
  }
  const bin_edges two_bins{context(), std::vector{0.0, 1.0, 2.0}};
  const bin_edges one_bin{context(), std::vector{0.0, 1.0}};
  EXPECT_ERROR(invalid_argument, histogram(context(), input, counts, {.range = proper, .edges = &two_bins}));
  EXPECT_ERROR(invalid_argument, histogram(context(), input, counts, {.edges = &one_bin}));
  for (const int channels : {0, 2, max_channels + 1}) {
    const any_view other{input.data(), input.memory(), sample_type::uint8, channels, 1};
    EXPECT_ERROR(invalid_argument, histogram(context(), other, counts)) << channels << " channels";
  }
  EXPECT_ERROR(too_large, histogram(context(), input, {counts.data(), counts.memory(), max_bins + 1},
                                    {.range = proper}));
  EXPECT_TRUE(same_totals(counts.fetch_sync(context()), {.counts = {1, 1}}));
}

TEST_P(Histogram, EdgesMustStrictlyIncrease) {
  const std::vector<std::vector<double>> cases{{}, {1}, {1, 1}, {-0.0, 0.0}, {0, 2, 1}, {0, std::nan(""), 1}};
  for (const std::vector<double>& edges : cases) {
    EXPECT_ERROR(invalid_argument, bin_edges{context(), edges}) << testing::PrintToString(edges);
  }
}

}  // namespace
}  // namespace muster::tests
