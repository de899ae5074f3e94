// Owners and views, and moving data in and out of a context's memory.

#include <algorithm>
#include <type_traits>
#include <utility>

#include "muster/bin_counts.hpp"
#include "muster/histogram.hpp"
#include "muster/list.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/picture.hpp"

namespace muster::tests {
namespace {

template <class Owner>
constexpr bool is_move_only =
    !std::is_copy_constructible_v<Owner> && !std::is_copy_assignable_v<Owner> &&
    std::is_nothrow_move_constructible_v<Owner> && std::is_nothrow_move_assignable_v<Owner>;

static_assert(is_move_only<array<int>> && is_move_only<image<int>> && is_move_only<list<int>> &&
              is_move_only<bin_counts>);
static_assert(std::is_trivially_copyable_v<array_view<int>> &&
              std::is_trivially_copyable_v<image_view<int>> && std::is_trivially_copyable_v<list_view<int>> &&
              std::is_trivially_copyable_v<bin_counts_view>);
static_assert(!std::is_convertible_v<image_view<const int>, image_view<int>>);

template <class Owner, class View>
constexpr bool is_viewed_only_while_kept =
    std::is_convertible_v<Owner&, View> && std::is_convertible_v<const Owner&, View> &&
    !std::is_convertible_v<Owner, View> && !requires { std::declval<Owner>().view(); };

static_assert(is_viewed_only_while_kept<image<int>, image_view<int>> &&
              is_viewed_only_while_kept<image<int>, image_view<const int>> &&
              is_viewed_only_while_kept<image<int>, any_view> &&
              is_viewed_only_while_kept<array<int>, array_view<const int>> &&
              is_viewed_only_while_kept<list<int>, list_view<int>> &&
              is_viewed_only_while_kept<bin_counts, bin_counts_view>);

template <class T>
std::vector<T> pixels_of(image_view<const T> view) {
  std::vector<T> pixels;
  for (int frame = 0; frame < view.batch(); ++frame) {
    for (int y = 0; y < view.height(); ++y)
      pixels.insert(pixels.end(), view.row(y, frame), view.row(y, frame) + view.width());
  }
  return pixels;
}

TEST(Views, PartsAddressTheRightItems) {
  const std::vector<int> numbers{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11};
  const image_view<const int> frames{numbers.data(), memory_kind::host, {3, 2, 2}};
  EXPECT_EQ(frames(2, 1, 1), 11);
  EXPECT_TRUE(same_items(pixels_of(frames.crop(1, 1, 2, 1)), {4, 5, 10, 11}));
  EXPECT_TRUE(same_items(pixels_of(frames.frame(1).crop(0, 0, 1, 2)), {6, 9}));
  EXPECT_EQ(host_view(numbers).slice(4, 3)[2], 6);
  EXPECT_EQ(host_view(numbers).slice(12, 0).size(), 0);
}

TEST(Views, FramesOfAnAnyViewFollowEachOther) {
  const std::vector<std::uint8_t> values{1, 1, 1, 1, 2, 2, 2, 2};
  cpu_context cpu;
  const bin_counts counts{cpu, 3, 1, 2};
  histogram(cpu, any_view{values.data(), memory_kind::host, sample_type::uint8, 1, {2, 2, 2}, 2}, counts,
            {.range = {{0, 3}}});
  EXPECT_TRUE(same_totals(counts.frame(1).fetch_sync(cpu), {.counts = {0, 0, 4}}));
}

TEST(Views, PartsMustFit) {
  std::vector<std::uint64_t> words(20);
  const image_view<std::uint64_t> frames{words.data(), memory_kind::host, {3, 2, 2}};
  const bin_counts_view counts{words.data(), memory_kind::host, 1, 2, 2};
  EXPECT_ERROR(invalid_argument, frames.crop(1, 0, 3, 1));
  EXPECT_ERROR(invalid_argument, frames.crop(0, -1, 1, 1));
  EXPECT_ERROR(invalid_argument, frames.crop(0, 1, 1, INT32_MAX));
  EXPECT_ERROR(invalid_argument, frames.frame(2));
  EXPECT_ERROR(invalid_argument, host_view(words).slice(1, INT64_MAX));
  EXPECT_ERROR(invalid_argument, host_view(words).slice(3, -1));
  EXPECT_ERROR(invalid_argument, counts.frame(2));
  EXPECT_ERROR(invalid_argument, counts.frame(0).channel(-1));
  EXPECT_ERROR(invalid_argument, list_view<int>{}.frame(0));
}

MUSTER_BACKEND_SUITE(Owners);

TEST_P(Owners, MoveHandsOverTheMemoryAndEmptiesTheSource) {
  const std::vector<int> numbers{1, 2, 3};
  array<int> first = upload(context(), host_view(numbers));
  const int* address = first.data();
  array<int> second = std::move(first);
  array<int> third{context(), 10};
  third = std::move(second);

  EXPECT_EQ(first.data(), nullptr);  // NOLINT(*-use-after-move,*.Move)
  EXPECT_EQ(second.size(), 0);       // NOLINT(*-use-after-move,*.Move)
  EXPECT_EQ(third.data(), address);
  EXPECT_TRUE(same_items(download_sync(context(), third), numbers));
}

TEST_P(Owners, MovedListKeepsItsItemsAndCount) {
  const std::vector<int> numbers{1, 2, 3};
  list<int> first{context(), 5};
  list<int> second{context(), 9, 2};
  upload(context(), host_view(numbers), first);
  std::swap(first, second);
  EXPECT_EQ(first.batch(), 2);
  EXPECT_TRUE(same_items(second.fetch_sync(context()), numbers));
}

TEST_P(Owners, OutliveTheContextThatMadeThem) {
  const std::vector<int> numbers{1, 2, 3};
  std::unique_ptr<muster::context> maker = make_context(GetParam());
  const array<int> kept = upload(*maker, host_view(numbers));
  maker->sync();
  maker.reset();
  EXPECT_TRUE(same_items(download_sync(context(), kept), numbers));
}

TEST_P(Owners, NewListsAreEmptyAndNewCountsZero) {
  const list<point> points{context(), 4, 3};
  EXPECT_TRUE(same_items(points.states_sync(context()), std::vector<list_state>(3)));
  const std::vector<bin_totals> rows = bin_counts{context(), 2, 3, 2}.fetch_batch_sync(context());
  ASSERT_EQ(rows.size(), 6U);
  for (const bin_totals& row : rows) EXPECT_TRUE(same_totals(row, {.counts = {0, 0}}));
}

TEST_P(Owners, MayBeEmpty) {
  const array<int> no_items{context(), 0};
  const image<int> no_pixels{context(), {0, 5}};
  EXPECT_TRUE(download_sync(context(), no_items).empty());
  EXPECT_TRUE(download_sync(context(), no_pixels).empty());
  EXPECT_TRUE(list<int>(context(), 0).fetch_sync(context()).empty());
  EXPECT_TRUE(list<int>(context(), 5, 0).fetch_batch_sync(context()).empty());
  EXPECT_TRUE(bin_counts(context(), 5, 1, 0).fetch_batch_sync(context()).empty());
}

TEST_P(Owners, RefuseImpossibleSizes) {
  EXPECT_ERROR(invalid_argument, array<int>{context(), -1});
  EXPECT_ERROR(invalid_argument, image<int>{context(), {-2, -2}});
  EXPECT_ERROR(invalid_argument, list<int>{context(), 1, -1});
  EXPECT_ERROR(invalid_argument, bin_counts{context(), 0});
  EXPECT_ERROR(too_large, array<int>{context(), INT64_MAX});
  EXPECT_ERROR(too_large, image<int>{context(), {INT32_MAX, INT32_MAX, 4}});
  EXPECT_ERROR(too_large, list<int>{context(), 1, max_batch + 1});
  EXPECT_ERROR(too_large, bin_counts{context(), max_bins + 1});
}

MUSTER_BACKEND_SUITE(Transfer);

TEST_P(Transfer, UploadReadsAnyHostView) {
  const picture<std::uint16_t> source = noise<std::uint16_t>(10, 12, 65'536);
  const std::uint16_t* first = source.pixels.data();
  constexpr memory_kind host = memory_kind::host;
  const image_view<const std::uint16_t> packed{first, host, {10, 4, 3}};
  for (const image_view<const std::uint16_t> view : {packed,
                                                     packed.crop(1, 0, 7, 4),
                                                     packed.crop(0, 1, 10, 2),
                                                     packed.crop(3, 3, 1, 1),
                                                     {&source.at(0, 11), host, {10, 4, 3}, -20},
                                                     {first, host, {10, 4, 3}, 0, 20},
                                                     {first, host, {10, 4, 3}, 20, 0}}) {
    const image<std::uint16_t> copy = upload(context(), view);
    EXPECT_EQ(copy.extent(), view.extent());
    EXPECT_TRUE(same_items(download_sync(context(), copy), pixels_of(view)))
        << text_of(view.extent()) << ", strides " << view.row_stride() << " and " << view.frame_stride();
  }
}

TEST_P(Transfer, CropsChangeOnlyTheirOwnPixels) {
  const std::vector<int> patch{1, 2, 3, 4};
  const image<int> target = upload(context(), picture<int>{4, 3}.view());
  upload(context(), image_view{patch.data(), memory_kind::host, {2, 2}}, target.crop(1, 1, 2, 2));
  EXPECT_TRUE(same_items(download_sync(context(), target), {0, 0, 0, 0, 0, 1, 2, 0, 0, 3, 4, 0}));

  std::vector<int> flipped(6, 9);
  download_sync(context(), target.crop(1, 1, 2, 2), {&flipped[3], memory_kind::host, {2, 2}, -12});
  EXPECT_TRUE(same_items(flipped, {3, 4, 9, 1, 2, 9}));
}

TEST_P(Transfer, HostMemoryMayBeReusedOnReturn) {
  std::vector<int> numbers(10'000, 1);
  const array<int> copy = upload(context(), host_view(numbers));
  std::ranges::fill(numbers, 2);
  EXPECT_TRUE(same_items(download_sync(context(), copy), std::vector<int>(10'000, 1)));
}

TEST_P(Transfer, RefusesViewsThatDoNotMatch) {
  std::vector<int> numbers{1, 2, 3, 4};
  const array<int> stored = upload(context(), host_view(numbers));
  const image_view<int> square{numbers.data(), memory_kind::host, {2, 2}};
  const array_view<int> not_on_host{stored.data(), memory_kind::device, 4};
  EXPECT_ERROR(invalid_argument, upload(context(), host_view(numbers), stored.slice(0, 3)));
  EXPECT_ERROR(invalid_argument, download_sync(context(), stored.slice(0, 3), host_view(numbers)));
  EXPECT_ERROR(invalid_argument, upload(context(), square, {stored.data(), stored.memory(), {2, 2}, 0}));
  EXPECT_ERROR(wrong_memory, upload(context(), not_on_host));
  EXPECT_ERROR(wrong_memory, download_sync(context(), stored, not_on_host));
  EXPECT_ERROR(overlap,
               upload(context(), array_view{stored.data(), memory_kind::unified, 3}, stored.slice(1, 3)));
  EXPECT_TRUE(same_items(download_sync(context(), stored), {1, 2, 3, 4}));
}

}  // namespace
}  // namespace muster::tests
