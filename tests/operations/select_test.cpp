// select with the ready-made tests.

#include "muster/select.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/photographs.hpp"
#include "support/samples.hpp"

namespace muster::tests {
namespace {

constexpr double infinity = std::numeric_limits<double>::infinity();

bool passes(double value, const value_test& test) {
  if (!test.above && !test.below) return value != 0;
  return (!test.above || value > *test.above) && (!test.below || value < *test.below);
}

// Checks the indices and the values that each test keeps.
void expect_exact(context& context, sample_type type, const std::vector<double>& values,
                  const std::vector<value_test>& tests) {
  const bytes samples = encode(type, values);
  const array<std::byte> stored = upload(context, host_view(samples));
  const any_view input{stored.data(), context.memory(), type, 1, std::ssize(values)};
  const list<std::uint32_t> indices{context, std::ssize(values)};
  const array<std::byte> room{context, std::ssize(samples)};
  const array<list_state> state{context, 1};

  for (const value_test& test : tests) {
    SCOPED_TRACE(std::string{name_of(type)} + (test.above ? " above " + text_of(*test.above) : "") +
                 (test.below ? " below " + text_of(*test.below) : ""));
    std::vector<std::uint32_t> expected_indices;
    std::vector<double> expected_values;
    for (std::uint32_t index = 0; index < values.size(); ++index) {
      if (!passes(values[index], test)) continue;
      expected_indices.push_back(index);
      expected_values.push_back(values[index]);
    }
    select_indices(context, input, indices, test);
    ASSERT_TRUE(same_items(indices.fetch_sync(context), expected_indices));

    const bytes kept = with_type(type, [&]<class T>(T) {
      const list_view<T> output{reinterpret_cast<T*>(room.data()), state.data(), context.memory(),
                                std::ssize(values)};
      select(context, input, output, test);
      return bytes_of(output.fetch_sync(context));
    });
    ASSERT_TRUE(same_bytes(kept, encode(type, expected_values), {static_cast<std::size_t>(size_of(type))}));
  }
}

MUSTER_BACKEND_SUITE(Select);

TEST_P(Select, BoundsCompareExactlyWithEveryType) {
  for (const sample_type type : all_sample_types) {
    // 2²⁴ + 1 and 0.1 fall between floats, and 1e-50 between 0 and the smallest.
    const std::vector<double> bounds{
        -infinity, -1e300,     lowest_of(type) - 0.5,  lowest_of(type),  -1.5,   -0.0,  1e-50,   0.1, 100,
        127.5,     16'777'217, highest_of(type) - 0.5, highest_of(type), 0x1p32, 1e300, infinity};
    std::vector<value_test> tests;
    for (const double bound : bounds) tests.insert(tests.end(), {above(bound), below(bound)});
    expect_exact(context(), type, telling_values(type, bounds), tests);
  }
}

TEST_P(Select, BetweenIsStrictAndMayBeEmpty) {
  for (const sample_type type : all_sample_types) {
    expect_exact(context(), type, telling_values(type, {-3, 3, 4, 5, 100}),
                 {between(3, 5), between(3, 4), between(4, 4), between(5, 3), between(-2.5, 100.5),
                  between(-0.0, 0.0), between(-infinity, infinity)});
  }
}

TEST_P(Select, NonzeroDropsBothZerosAndKeepsNanAndDenormals) {
  for (const sample_type type : all_sample_types)
    expect_exact(context(), type, telling_values(type, {}), {nonzero()});
}

TEST_P(Select, ReadsBooleans) {
  const std::array flags{false, true, true, false, true};
  const array<bool> input = upload(context(), host_view(flags));
  const list<std::uint64_t> indices{context(), 5};
  select_indices(context(), input, indices, nonzero());
  EXPECT_TRUE(same_items(indices.fetch_sync(context()), {1, 2, 4}));
}

TEST_P(Select, FindsTheBrightPointsOfAPhotograph) {
  const picture<std::uint8_t> coins = photograph("coins");
  std::vector<point> expected;
  for (int y = 0; y < coins.height; ++y) {
    for (int x = 0; x < coins.width; ++x) {
      if (coins.at(x, y) > 180) expected.push_back({x, y});
    }
  }
  ASSERT_FALSE(expected.empty());
  const image<std::uint8_t> input = upload(context(), coins.view());
  const list<point> points{context(), std::ssize(expected)};
  select(context(), input, points, above(180));
  EXPECT_TRUE(same_items(points.fetch_sync(context()), expected));
}

// With so many frames, a GPU's warp lists its marks in several rounds.
TEST_P(Select, ManyFramesWithPointsEarlyAndLate) {
  constexpr extent size{64, 33, 16'384};
  const std::vector<point> expected{{1, 0}, {5, 0}, {9, 20}, {63, 31}, {2, 32}, {40, 32}, {63, 32}};
  picture<std::uint8_t> pixels{size.width, size.height};
  for (const point set : expected) pixels.at(set.x, set.y) = 1;
  const image<std::uint8_t> frame = upload(context(), pixels.view());
  const image_view<const std::uint8_t> repeated{frame.data(), frame.memory(), size, frame.row_stride(), 0};
  const list<point> points{context(), std::ssize(expected), size.batch};
  select(context(), repeated, points, nonzero());
  const std::vector<std::vector<point>> found = points.fetch_batch_sync(context());
  EXPECT_EQ(std::ranges::count(found, expected), size.batch);
}

TEST_P(Select, RefusesWhatMakesNoSense) {
  const picture<std::uint8_t> pixels = noise<std::uint8_t>(12, 10, 256);
  const image<std::uint8_t> gray = upload(context(), pixels.view());
  const array_view<const std::uint8_t> row{gray.data(), gray.memory(), 12};
  const image<pixel<std::uint8_t, 3>> colour{context(), {4, 4}};
  const list<point> points{context(), 10};
  const list<std::uint32_t> numbers{context(), 10};

  EXPECT_ERROR(invalid_argument, select(context(), gray, points, above(std::nan(""))));
  EXPECT_ERROR(invalid_argument, select(context(), gray, points, below(std::nan(""))));
  EXPECT_ERROR(invalid_argument, select(context(), row, points, nonzero()));
  EXPECT_ERROR(invalid_argument, select(context(), colour, points, nonzero()));
  EXPECT_ERROR(invalid_argument, select(context(), gray, numbers, nonzero()));
  EXPECT_ERROR(invalid_argument,
               select_indices(context(), row, numbers, nonzero(), {.mask = gray.crop(0, 0, 12, 1)}));
}

TEST_P(Select, RefusesIndicesTooNarrowForTheInput) {
  constexpr int side = 1 << 16;
  const array<std::uint8_t> row{context(), side};
  const image_view<std::uint8_t> repeated{row.data(), row.memory(), {side, side + 1}, 0};
  const list<std::uint32_t> indices{context(), 10};
  EXPECT_ERROR(too_large, select_indices(context(), repeated, indices, nonzero()));
}

}  // namespace
}  // namespace muster::tests
