#include "muster/threshold.hpp"

#include <cmath>
#include <limits>

#include "muster/select.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/samples.hpp"

namespace muster::tests {
namespace {

constexpr double nan = std::numeric_limits<double>::quiet_NaN();
constexpr double infinity = std::numeric_limits<double>::infinity();

static_assert(above(3).above == 3 && below(0.5).below == 0.5 && !value_test{.above = 1}.above_levels);

// Programs pick among these by address, which an overload would break.
static_assert(std::array{&above, &below}[1](2).below == 2);
static_assert(std::is_pointer_v<decltype(&between)>);

array<double> placed(context& context, const std::vector<double>& levels) {
  return upload(context, host_view(levels));
}

// The same values in each of so many frames of one row.
class sample_frames {
 public:
  sample_frames(context& context, sample_type type, const std::vector<double>& values, int batch)
      : type_(type), size_{static_cast<int>(values.size()), 1, batch} {
    const bytes encoded = encode(type, values);
    row_ = upload(context, host_view(encoded));
  }

  [[nodiscard]] any_view view() const {
    return {row_.data(), row_.memory(), type_, 1, size_, row_.size(), 0};
  }

  [[nodiscard]] std::vector<std::uint8_t> verdicts(context& context, const value_test& test) const {
    const image<std::uint8_t> output{context, size_};
    threshold(context, view(), output, test);
    return download_sync(context, output.view());
  }

 private:
  sample_type type_;
  extent size_;
  array<std::byte> row_;
};

template <class Test>
std::vector<std::uint8_t> verdicts_of(const std::vector<double>& values, const Test& test) {
  std::vector<std::uint8_t> verdicts;
  verdicts.reserve(values.size());
  for (const double value : values) verdicts.push_back(test(value) ? 255 : 0);
  return verdicts;
}

MUSTER_BACKEND_SUITE(Threshold);

TEST_P(Threshold, ComparesEveryTypeExactly) {
  for (const sample_type type : all_sample_types) {
    SCOPED_TRACE(name_of(type));
    const std::vector<double> values = telling_values(type, {-3, 0.1, 100, 16'777'217});
    const sample_frames frame{context(), type, values, 1};
    EXPECT_TRUE(same_items(frame.verdicts(context(), nonzero()),
                           verdicts_of(values, [](double v) { return v != 0; })));
    EXPECT_TRUE(same_items(frame.verdicts(context(), above(0.1)),
                           verdicts_of(values, [](double v) { return v > 0.1; })));
    EXPECT_TRUE(same_items(frame.verdicts(context(), between(-3, 16'777'217)),
                           verdicts_of(values, [](double v) { return v > -3 && v < 16'777'217; })));
    EXPECT_TRUE(
        same_items(frame.verdicts(context(), between(5, 5)), std::vector<std::uint8_t>(values.size())));
  }
}

// Each pair of bounds is a frame's.
const std::vector<double> lows{0, -0.0, -infinity, 99.5, nan, 7, 100, infinity, -1e300};
const std::vector<double> highs{100, 1e300, 0, infinity, 50, nan, 3, infinity, -3};

TEST_P(Threshold, TakesLevelsForEachFrame) {
  const array<double> low_levels = placed(context(), lows);
  const array<double> high_levels = placed(context(), highs);
  for (const sample_type type : all_sample_types) {
    const std::vector<double> values = telling_values(type, {-3, 100});
    std::vector<std::uint8_t> expected;
    for (std::size_t frame = 0; frame < lows.size(); ++frame) {
      for (const double value : values)
        expected.push_back(value > lows[frame] && value < highs[frame] ? 255 : 0);
    }
    const sample_frames frames{context(), type, values, static_cast<int>(lows.size())};
    EXPECT_TRUE(same_items(frames.verdicts(context(), between_levels(low_levels, high_levels)), expected))
        << name_of(type);
  }
}

TEST_P(Threshold, OneLevelServesAllFramesBesideAFixedBound) {
  const array<double> level = placed(context(), {2});
  const sample_frames frames{context(), sample_type::int16, {1, 2, 3, 4}, 2};
  const auto twice = [](std::vector<std::uint8_t> row) {
    const std::vector<std::uint8_t> copy = row;
    row.insert(row.end(), copy.begin(), copy.end());
    return row;
  };
  EXPECT_TRUE(same_items(frames.verdicts(context(), below_levels(level)), twice({255, 0, 0, 0})));
  EXPECT_TRUE(
      same_items(frames.verdicts(context(), {.below = 4, .above_levels = level}), twice({0, 0, 255, 0})));
  EXPECT_TRUE(
      same_items(frames.verdicts(context(), {.above = 3, .above_levels = level}), twice({0, 0, 0, 255})));
  EXPECT_TRUE(
      same_items(frames.verdicts(context(), {.above = 1e9, .above_levels = level}), twice({0, 0, 0, 0})));
}

TEST_P(Threshold, WorksInPlace) {
  picture<std::uint8_t> whole = noise<std::uint8_t>(83, 5, 256);
  const image<std::uint8_t> pixels = upload(context(), whole.view());
  threshold(context(), pixels.crop(3, 1, 75, 3), pixels.crop(3, 1, 75, 3), above(99));
  for (int y = 1; y < 4; ++y) {
    for (int x = 3; x < 78; ++x) whole.at(x, y) = whole.at(x, y) > 99 ? 255 : 0;
  }
  EXPECT_TRUE(same_items(download_sync(context(), pixels.view()), whole.pixels));
}

TEST_P(Threshold, RefusesBadArguments) {
  const image<std::uint8_t> pixels{context(), {8, 2, 3}};
  const array<double> levels{context(), 4};
  const memory_kind elsewhere =
      context().memory() == memory_kind::host ? memory_kind::device : memory_kind::host;
  const array_view<const double> on_output{reinterpret_cast<const double*>(pixels.data()), pixels.memory(),
                                           3};
  const list<point> points{context(), 4, 3};
  for (const int count : {0, 2, 4}) {
    EXPECT_ERROR(invalid_argument,
                 threshold(context(), pixels, pixels, above_levels(levels.slice(0, count))));
    EXPECT_ERROR(invalid_argument, select(context(), pixels, points, below_levels(levels.slice(0, count))));
  }
  EXPECT_ERROR(wrong_memory,
               threshold(context(), pixels, pixels, below_levels({levels.data(), elsewhere, 3})));
  EXPECT_ERROR(overlap, threshold(context(), pixels, pixels, above_levels(on_output)));
  EXPECT_ERROR(overlap,
               select(context(), pixels, points,
                      above_levels({reinterpret_cast<const double*>(points.data()), points.memory(), 1})));
  EXPECT_ERROR(invalid_argument, threshold(context(), pixels, pixels, above(nan)));

  const image<pixel<std::uint8_t, 3>> colours{context(), pixels.extent()};
  const array<std::uint8_t> row{context(), 8};
  EXPECT_ERROR(invalid_argument, threshold(context(), colours, pixels, above(1)));
  EXPECT_ERROR(invalid_argument, threshold(context(), row, pixels.frame(0).crop(0, 0, 8, 1), above(1)));
}

MUSTER_BACKEND_SUITE(SelectByLevels);

TEST_P(SelectByLevels, GivesEachFramesIndicesAndValues) {
  const array<double> low_levels = placed(context(), lows);
  const array<double> high_levels = placed(context(), highs);
  const auto batch = static_cast<int>(lows.size());
  for (const sample_type type : {sample_type::int8, sample_type::uint16, sample_type::float32}) {
    const std::vector<double> values = telling_values(type, {-3, 100});
    const sample_frames frames{context(), type, values, batch};
    with_type(type, [&]<class T>(T /*zero*/) {
      const list<std::uint32_t> indices{context(), std::ssize(values), batch};
      const list<T> kept{context(), std::ssize(values), batch};
      select_indices(context(), frames.view(), indices, between_levels(low_levels, high_levels));
      select(context(), frames.view(), kept.view(), between_levels(low_levels, high_levels));
      for (int frame = 0; frame < batch; ++frame) {
        std::vector<std::uint32_t> right_indices;
        std::vector<double> right_values;
        for (std::uint32_t index = 0; index < values.size(); ++index) {
          if (!(values[index] > lows[frame] && values[index] < highs[frame])) continue;
          right_indices.push_back(index);
          right_values.push_back(values[index]);
        }
        EXPECT_TRUE(same_items(indices.frame(frame).fetch_sync(context()), right_indices))
            << name_of(type) << frame;
        EXPECT_EQ(bytes_of(kept.frame(frame).fetch_sync(context())), encode(type, right_values))
            << name_of(type) << frame;
      }
    });
  }
}

}  // namespace
}  // namespace muster::tests
