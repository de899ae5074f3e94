// The race detector against the definition: a full vector clock for each thread, and every pair of accesses
// compared.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <random>

#include "tests/check/unit/test_device.hpp"

namespace muster::check {
namespace {

constexpr int threads = 3 * warp_size;
constexpr std::array chosen_threads{0, 1, 2, 31, 32, 33, 64};

class random_program {
 public:
  explicit random_program(unsigned seed) : random_(seed), in_shared_(seed % 2 == 0) {
    for (int thread = 0; thread < threads; ++thread) clocks_[thread][thread] = 1;
    for (int step = 0; step < 14; ++step) {
      const unsigned choice = below(10);
      if (choice < 5)
        add_access();
      else if (choice < 7)
        add_warp_sync();
      else
        add_barrier(choice == 9 ? 0 : 1 + below(2));
    }
  }

  std::string text;
  bool has_race = false;

 private:
  struct access {
    int thread;
    unsigned time;
    unsigned first;
    unsigned bytes;
    bool writes;
  };

  unsigned below(std::size_t end) { return random_() % end; }

  void add_access() {
    const int thread = chosen_threads[below(chosen_threads.size())];
    const unsigned bytes = 1U << below(3);
    const access now{thread, clocks_[thread][thread], below(8 / bytes) * bytes, bytes, below(3) == 0};
    has_race = has_race || std::ranges::any_of(accesses_, [&](const access& earlier) {
                 return (earlier.writes || now.writes) && earlier.first < now.first + now.bytes &&
                        now.first < earlier.first + earlier.bytes &&
                        clocks_[thread][earlier.thread] < earlier.time;
               });
    accesses_.push_back(now);
    const std::string type = fmt::format("{}.u{}", in_shared_ ? "shared" : "global", 8 * bytes);
    const std::string place = fmt::format("[{}+{}]", in_shared_ ? "shared" : "%words", now.first);
    text += fmt::format("setp.eq.u32 %p, %thread, {}; @%p ", thread);
    text += now.writes ? fmt::format("st.{} {}, {};\n", type, place, 0x01010101 * accesses_.size())
                       : fmt::format("ld.{} %r0, {};\n", type, place);
  }

  void add_warp_sync() {
    const unsigned warp = below(2);
    const lane_mask mask = below(3) == 0 ? all_lanes : static_cast<lane_mask>(random_()) | 1;
    text += fmt::format("sub.u32 %r1, %thread, {}; shr.u32 %r1, {}, %r1; and.b32 %r1, %r1, 1;\n",
                        warp * warp_size, mask);
    text += fmt::format("setp.ne.u32 %p, %r1, 0; @%p bar.warp.sync {};\n", mask);
    synchronise(
        [&](unsigned thread) { return thread / warp_size == warp && has_lane(mask, thread % warp_size); });
  }

  // Barrier 0 is for all, and 1 and 2 are each for two warps.
  void add_barrier(unsigned number) {
    const unsigned absent = number == 1 ? 2 : 0;
    text += number == 0
                ? "bar.sync 0;\n"
                : fmt::format("shr.u32 %r1, %thread, 5; setp.ne.u32 %p, %r1, {}; @%p bar.sync {}, 64;\n",
                              absent, number);
    synchronise([&](unsigned thread) { return number == 0 || thread / warp_size != absent; });
  }

  template <class Test>
  void synchronise(Test takes_part) {
    std::array<unsigned, threads> latest{};
    for (int thread = 0; thread < threads; ++thread)
      if (takes_part(thread))
        std::ranges::transform(latest, clocks_[thread], latest.begin(), std::ranges::max);
    for (int thread = 0; thread < threads; ++thread) {
      if (!takes_part(thread)) continue;
      clocks_[thread] = latest;
      ++clocks_[thread][thread];
    }
  }

  std::mt19937 random_;
  bool in_shared_;
  std::array<std::array<unsigned, threads>, threads> clocks_{};
  std::vector<access> accesses_;
};

TEST(Races, AreFoundExactlyWhenFullVectorClocksFindThem) {
  constexpr unsigned programs = 1500;
  unsigned racy = 0;
  for (unsigned seed = 0; seed < programs; ++seed) {
    const random_program program{seed};
    // The last barrier keeps every thread from exiting early, which would order its accesses.
    const kernel_run run =
        run_kernel(program.text + "bar.sync 0;", {.threads = threads, .words = 2, .schedule = seed % 5});
    ASSERT_EQ(run.broken, program.has_race ? std::set{rule::race} : std::set<rule>{})
        << "seed " << seed << '\n'
        << program.text;
    racy += program.has_race ? 1 : 0;
  }
  EXPECT_GT(racy, programs / 5);
  EXPECT_LT(racy, programs * 4 / 5);
}

TEST(VectorClock, BehavesAsAMapWhoseCopiesAreIndependent) {
  std::mt19937_64 random{1};  // NOLINT(*-random-generator-seed)
  std::array<std::uint64_t, 40> keys{};
  for (std::uint64_t& key : keys) key = random() >> random() % 64;
  std::array<vector_clock, 6> clocks;
  std::array<std::map<std::uint64_t, std::uint32_t>, 6> maps;
  for (std::uint32_t step = 1; step < 3000; ++step) {
    const std::size_t a = random() % clocks.size();
    const std::size_t b = random() % clocks.size();
    if (step % 50 == 0) {
      clocks[a] = {};
      maps[a].clear();
    } else if (step % 5 == 0) {
      clocks[a].join(clocks[b]);
      for (const auto& [key, time] : maps[b]) maps[a][key] = std::max(maps[a][key], time);
    } else {
      const std::uint64_t key = keys[random() % keys.size()];
      const std::uint32_t time = random() % step;
      clocks[a].raise(key, time);
      maps[a][key] = std::max(maps[a][key], time);
    }
    for (const std::size_t which : {a, b})
      for (const std::uint64_t key : keys)
        ASSERT_EQ(clocks[which].at(key), maps[which][key]) << "step " << step;
  }
}

}  // namespace
}  // namespace muster::check
