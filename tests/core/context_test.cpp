#include <mutex>
#include <set>
#include <stdexcept>
#include <thread>
#include <utility>

#include "muster/select.hpp"
#include "support/expect.hpp"
#include "support/streams.hpp"

namespace muster::tests {
namespace {

std::set<std::thread::id> threads_used_by(cpu_context& cpu) {
  std::mutex mutex;
  std::set<std::thread::id> threads;
  const list<std::uint32_t> none{cpu, 0};
  select_indices(cpu, 1 << 20, none, [&](std::int64_t index) {
    if (index % 256 != 0) return false;
    const std::scoped_lock lock{mutex};
    threads.insert(std::this_thread::get_id());
    return false;
  });
  return threads;
}

TEST(Context, ThreadsAreLimitedToTheCores) {
  const int cores = cpu_context{}.threads();
  EXPECT_GE(cores, 1);
  EXPECT_EQ(cpu_context{1}.threads(), 1);
  EXPECT_EQ(cpu_context{1'000'000}.threads(), cores);
  EXPECT_ERROR(invalid_argument, cpu_context{-1});
}

TEST(Context, OneThreadIsTheCallers) {
  cpu_context cpu{1};
  EXPECT_TRUE(threads_used_by(cpu) == std::set{std::this_thread::get_id()});
}

TEST(Context, MoveKeepsTheScratchAndTheSourceRefusesWork) {
  cpu_context first;
  threads_used_by(first);
  const std::size_t scratch = first.scratch_bytes();
  const cpu_context second = std::move(first);
  EXPECT_EQ(second.scratch_bytes(), scratch);
  EXPECT_ERROR(invalid_argument, first.sync());  // NOLINT(*-use-after-move,*.Move)
}

TEST(Context, PassesOnTheUsersExceptionAndStaysUsable) {
  cpu_context cpu;
  const list<std::uint32_t> indices{cpu, 2};
  const auto throws_late = [](std::int64_t index) {
    if (index == 900'000) throw std::domain_error{"from the user's test"};
    return false;
  };
  EXPECT_THROW(select_indices(cpu, 1 << 20, indices, throws_late), std::domain_error);
  select_indices(cpu, 1 << 20, indices, [](std::int64_t index) { return index == 900'000; });
  EXPECT_TRUE(same_items(indices.fetch_sync(cpu), {900'000}));
}

TEST(Context, AskingForAMissingGpuSaysSo) {
  EXPECT_EQ(built_with_cuda(), has_cuda);
  EXPECT_ERROR(no_device, cuda_context{-1});
  EXPECT_ERROR(no_device, cuda_context{10'000});
  if (cuda_devices().empty()) {
    EXPECT_ERROR(no_device, cuda_context{});
  }
}

}  // namespace
}  // namespace muster::tests
