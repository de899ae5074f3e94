// append and block_append in the user's own kernels. Their order is open, so lists are compared sorted.

#include <algorithm>

#include "gpu/kernel_shapes.cuh"
#include "muster/append.cuh"
#include "support/backends.hpp"
#include "support/expect.hpp"

namespace muster::tests {
namespace {

std::vector<int> sorted(std::vector<int> items) {
  std::ranges::sort(items);
  return items;
}

// The numbers below `end` that pass.
template <class Test>
std::vector<int> numbers_where(int end, const Test& test) {
  std::vector<int> numbers;
  for (int number = 0; number < end; ++number) {
    if (test(number)) numbers.push_back(number);
  }
  return numbers;
}

constexpr int most_rounds = 5;

// Neighbouring lanes leave early, loop for different lengths, and append from different branches.
__global__ void append_divergently(list_view<int> items) {
  const int thread = thread_number();
  if (thread % 7 == 3) return;
  if (thread % 2 == 0) {
    append(items, thread * most_rounds);
  } else {
    for (int round = 0; round < thread % most_rounds; ++round) append(items, thread * most_rounds + round);
  }
}

bool is_appended_divergently(int number) {
  const int thread = number / most_rounds;
  const int rounds = thread % 2 == 0 ? 1 : thread % most_rounds;
  return thread % 7 != 3 && number % most_rounds < rounds;
}

__global__ void append_to_own_frame(list_view<int> items) {
  append(items.frame(thread_number() % items.batch()), thread_number());
}

__global__ void append_and_record_slot(list_view<int> items, std::int64_t* slots) {
  slots[thread_number()] = append(items, thread_number());
}

// No thread of the second block keeps anything.
__host__ __device__ bool is_kept(int number, int numbers_per_block) {
  return number / numbers_per_block != 1 && number % 3 != 1;
}

// Back-to-back calls share the same shared memory.
__global__ void block_append_in_rounds(list_view<int> items, int numbers_per_block) {
  for (int round = 0; round < most_rounds; ++round) {
    const int number = thread_number() * most_rounds + round;
    block_append(items, is_kept(number, numbers_per_block), number);
  }
}

__global__ void block_append_at_once(list_view<int> items, int numbers_per_block) {
  int candidates[most_rounds];
  bool keep[most_rounds];
  for (int round = 0; round < most_rounds; ++round) {
    candidates[round] = thread_number() * most_rounds + round;
    keep[round] = is_kept(candidates[round], numbers_per_block);
  }
  block_append(items, keep, candidates);
}

__global__ void append_one_at_a_time(list_view<int> items, int numbers_per_block) {
  for (int round = 0; round < most_rounds; ++round) {
    const int number = thread_number() * most_rounds + round;
    if (is_kept(number, numbers_per_block)) append(items, number);
  }
}

// Three ways to append the same numbers.
struct appender {
  const char* name;
  void (*kernel)(list_view<int>, int);

  // Returns what it should append.
  std::vector<int> launch(cuda_context& gpu, dim3 block, list_view<int> items) const {
    const int end = threads_in_grid(block) * most_rounds;
    kernel<<<block_count, block, 0, gpu.stream()>>>(items, end / block_count);
    return numbers_where(end, [&](int number) { return is_kept(number, end / block_count); });
  }
};

const std::array<appender, 3> appenders{{{"append", append_one_at_a_time},
                                         {"block_append of one", block_append_in_rounds},
                                         {"block_append of several", block_append_at_once}}};

using CudaAppend = cuda_test;

TEST_F(CudaAppend, IsSafeInDivergentCode) {
  for (const dim3 block : block_shapes) {
    const int end = threads_in_grid(block) * most_rounds;
    const list<int> items{gpu(), end};
    append_divergently<<<block_count, block, 0, gpu().stream()>>>(items);
    EXPECT_TRUE(same_items(sorted(items.fetch_sync(gpu())), numbers_where(end, is_appended_divergently)))
        << name_of(block);
  }
}

TEST_F(CudaAppend, LanesOfOneWarpMayUseDifferentLists) {
  const dim3 block{100};
  for (const int batch : {2, 5, 32}) {
    const list<int> items{gpu(), threads_in_grid(block), batch};
    append_to_own_frame<<<block_count, block, 0, gpu().stream()>>>(items);
    for (int frame = 0; frame < batch; ++frame) {
      const auto is_own = [&](int number) { return number % batch == frame; };
      ASSERT_TRUE(same_items(sorted(items.frame(frame).fetch_sync(gpu())),
                             numbers_where(threads_in_grid(block), is_own)))
          << "frame " << frame << " of " << batch;
    }
  }
}

TEST_F(CudaAppend, ReturnsEachItemsOwnIndex) {
  const dim3 block{100};
  const list<int> items{gpu(), 120};
  const array<std::int64_t> recorded{gpu(), threads_in_grid(block)};
  append_and_record_slot<<<block_count, block, 0, gpu().stream()>>>(items, recorded.data());
  const std::vector<std::int64_t> slots = download_sync(gpu(), recorded);

  std::vector<int> owners(slots.size(), -1);
  for (std::size_t thread = 0; thread < slots.size(); ++thread)
    owners.at(slots[thread]) = static_cast<int>(thread);
  EXPECT_EQ(std::ranges::count(owners, -1), 0);
  owners.resize(120);
  EXPECT_TRUE(same_items(items.fetch_partial_sync(gpu()).items, owners));
}

TEST_F(CudaAppend, EveryFormTakesAnyBlockShape) {
  for (const appender& form : appenders) {
    for (const dim3 block : block_shapes) {
      const list<int> items{gpu(), threads_in_grid(block) * most_rounds};
      const std::vector<int> expected = form.launch(gpu(), block, items);
      EXPECT_TRUE(same_items(sorted(items.fetch_sync(gpu())), expected))
          << form.name << ", " << name_of(block);
    }
  }
}

TEST_F(CudaAppend, OverflowIsCountedAndWritesNothingPastCapacity) {
  const std::vector<int> canaries(2000, -1);
  for (const appender& form : appenders) {
    for (const int capacity : {0, 1, 77}) {
      SCOPED_TRACE(testing::Message() << form.name << ", capacity " << capacity);
      const array<int> room = upload(gpu(), host_view(canaries));
      const list<int> state{gpu(), 0};
      const list_view<int> items{room.data(), state.states(), room.memory(), capacity};
      const std::vector<int> all = form.launch(gpu(), dim3{100}, items);

      const partial_list<int> result = items.fetch_partial_sync(gpu());
      const std::vector<int> survivors = sorted(result.items);
      EXPECT_EQ(result.found, all.size());
      EXPECT_TRUE(std::ranges::includes(all, survivors));
      EXPECT_TRUE(same_items(download_sync(gpu(), room.slice(capacity, room.size() - capacity)),
                             {canaries.begin() + capacity, canaries.end()}));
    }
  }
}

TEST_F(CudaAppend, AddsAfterWhatTheListHolds) {
  const std::vector<int> earlier{-2, -1};
  for (const appender& form : appenders) {
    const list<int> items{gpu(), 1000};
    upload(gpu(), host_view(earlier), items);
    std::vector<int> expected = form.launch(gpu(), dim3{40}, items);
    expected.insert(expected.begin(), earlier.begin(), earlier.end());
    std::vector<int> actual = items.fetch_sync(gpu());
    ASSERT_GT(actual.size(), earlier.size());
    std::sort(actual.begin() + 2, actual.end());
    EXPECT_TRUE(same_items(actual, expected)) << form.name;
  }
}

TEST_F(CudaAppend, CountPassesThirtyTwoBitsWithoutReusingSlots) {
  const std::vector<int> earlier(50, -1);
  const std::vector<list_state> almost{{.found = UINT32_MAX - 10}};
  for (const appender& form : appenders) {
    const list<int> items{gpu(), 50};
    upload(gpu(), host_view(earlier), items);
    upload(gpu(), host_view(almost), array_view{items.states(), items.memory(), 1});
    const std::size_t added = form.launch(gpu(), dim3{40}, items).size();
    const partial_list<int> result = items.fetch_partial_sync(gpu());
    EXPECT_EQ(result.found, almost[0].found + added) << form.name;
    EXPECT_TRUE(same_items(result.items, earlier)) << form.name;
  }
}

TEST_F(CudaAppend, LargeGridLosesNothing) {
  constexpr int blocks = 1000;
  constexpr int threads = 256;
  constexpr int numbers_per_block = threads * most_rounds;
  const std::vector<int> expected = numbers_where(
      blocks * numbers_per_block, [](int number) { return is_kept(number, numbers_per_block); });
  for (const appender& form : appenders) {
    const list<int> items{gpu(), std::ssize(expected)};
    form.kernel<<<blocks, threads, 0, gpu().stream()>>>(items, numbers_per_block);
    EXPECT_TRUE(same_items(sorted(items.fetch_sync(gpu())), expected)) << form.name;
  }
}

}  // namespace
}  // namespace muster::tests
