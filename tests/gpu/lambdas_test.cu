// muster as a CUDA program would use it: with __device__ lambdas and Thrust's vectors. nvcc allows such a
// lambda only in a function that can be named, so each is outside its test.

#include <algorithm>

#include "muster/adapters/thrust.cuh"
#include "muster/muster.cuh"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/picture.hpp"

namespace muster::tests {
namespace {

void select_brighter_than_row_start(cuda_context& gpu, image_view<const std::uint8_t> frame,
                                    list_view<point> hits) {
  select(gpu, frame.extent(), hits, [=] __device__(int x, int y) { return frame(x, y) > frame(0, y); });
}

void count_rows(cuda_context& gpu, list_view<point> hits, bin_counts_view rows) {
  vote(gpu, hits, rows, [] __device__(point hit, ballot & votes) { votes.add(hit.y); });
}

void select_column_of_frame(cuda_context& gpu, extent size, list_view<std::uint32_t> indices) {
  select_indices(gpu, size, indices, [] __device__(int x, int /*y*/, int frame) { return x == frame; });
}

void select_multiples(cuda_context& gpu, array_view<const int> numbers, int divisor,
                      list_view<int> multiples) {
  select(gpu, numbers, multiples, [=] __device__(int number) { return number % divisor == 0; });
}

void append_both_signs(cuda_context& gpu, list_view<int> numbers, list_view<int> both) {
  for_each(gpu, numbers,
           [=] __device__(int number) {
             append(both, number);
             append(both, -number);
           },
           {.feeds = both});
}

void add_index_and_frame(cuda_context& gpu, list_view<std::uint32_t> items) {
  for_each(gpu, items, [] __device__(std::uint32_t& item, std::int64_t index) { item += 100 * index; });
  for_each(gpu, items,
           [] __device__(std::uint32_t& item, std::int64_t /*index*/, int frame) { item += 1000 * frame; });
}

using CudaLambdas = cuda_test;

TEST_F(CudaLambdas, PixelTestFeedsAVote) {
  const picture<std::uint8_t> pixels = noise<std::uint8_t>(101, 37, 256);
  std::vector<point> expected;
  bin_totals expected_rows{.counts = std::vector<std::uint64_t>(pixels.height)};
  for (int y = 0; y < pixels.height; ++y) {
    for (int x = 0; x < pixels.width; ++x) {
      if (pixels.at(x, y) <= pixels.at(0, y)) continue;
      expected.push_back({x, y});
      ++expected_rows.counts[y];
    }
  }
  const image<std::uint8_t> frame = upload(gpu(), pixels.view());
  const list<point> hits{gpu(), 4000};
  const bin_counts rows{gpu(), pixels.height};
  select_brighter_than_row_start(gpu(), frame, hits);
  count_rows(gpu(), hits, rows);
  EXPECT_TRUE(same_items(hits.fetch_sync(gpu()), expected));
  EXPECT_TRUE(same_totals(rows.fetch_sync(gpu()), expected_rows));
}

TEST_F(CudaLambdas, MayTakeTheIndexAndTheFrame) {
  const list<std::uint32_t> indices{gpu(), 2, 2};
  select_column_of_frame(gpu(), {5, 2, 2}, indices);
  add_index_and_frame(gpu(), indices);
  EXPECT_TRUE(same_items(indices.frame(0).fetch_sync(gpu()), {0, 105}));
  EXPECT_TRUE(same_items(indices.frame(1).fetch_sync(gpu()), {1001, 1106}));
}

TEST_F(CudaLambdas, ForEachAppendsAndPassesOnTheLoss) {
  const std::vector<int> numbers{3, 4, 6, 7, 9};
  const array<int> input = upload(gpu(), host_view(numbers));
  const list<int> multiples{gpu(), 2};
  const list<int> both{gpu(), 10};
  select_multiples(gpu(), input, 3, multiples);
  append_both_signs(gpu(), multiples, both);

  partial_list<int> result = both.fetch_partial_sync(gpu());
  std::ranges::sort(result.items);
  EXPECT_TRUE(same_items(result.items, {-6, -3, 3, 6}));
  EXPECT_TRUE(result.incomplete);
}

template <class Vector>
concept can_be_viewed = requires(Vector&& items) { view_of(std::forward<Vector>(items)); };

static_assert(can_be_viewed<thrust::device_vector<int>&> && !can_be_viewed<thrust::device_vector<int>>);

using CudaThrustAdapter = cuda_test;

TEST_F(CudaThrustAdapter, ViewsVectorsInPlace) {
  cuda_context on_thrusts_stream;
  const std::vector<int> numbers{3, 4, 6, 7, 9};
  thrust::device_vector<int> input(numbers.size());
  upload(on_thrusts_stream, host_view(numbers), view_of(input));
  input[1] = 12;

  const list<int> multiples{on_thrusts_stream, 5};
  select_multiples(on_thrusts_stream, view_of(std::as_const(input)), 3, multiples);
  EXPECT_TRUE(same_items(multiples.fetch_sync(on_thrusts_stream), {3, 12, 6, 9}));
}

}  // namespace
}  // namespace muster::tests
