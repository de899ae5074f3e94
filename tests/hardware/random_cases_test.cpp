// Seeded random cases, on which a back end must give the bytes of one CPU thread. There are few unless
// MUSTER_TEST_CASES asks for more, and a failure names the seed that repeats it.

#include "hardware/random_cases.hpp"

#include <algorithm>
#include <iostream>
#include <map>
#include <string>

#include "support/backends.hpp"
#include "support/environment.hpp"

namespace muster::tests {
namespace {

// Whether it found an item, or wrote a pixel or a count that isn't zero.
bool has_result(const trial& on_cpu, const operation& subject) {
  if (subject.output.is_list()) return on_cpu.call().output_states->found > 0;
  return std::ranges::any_of(on_cpu.snapshot(),
                             [](std::byte value) { return value != poison && value != std::byte{0}; });
}

// Two back ends that found nothing would agree too, so every operation that came up often must have results.
class result_tally {
 public:
  void add(const std::string& name, bool has_result) {
    ++of_operations_[name].cases;
    of_operations_[name].results += has_result ? 1 : 0;
  }

  void expect_enough() const {
    constexpr int often = 20;
    for (const auto& [name, tally] : of_operations_) {
      if (tally.cases < often) continue;
      EXPECT_GE(tally.results, tally.cases / 10) << name << " had " << tally.cases << " cases";
    }
  }

 private:
  struct counts {
    int cases = 0;
    int results = 0;
  };

  std::map<std::string, counts> of_operations_;
};

class random_cases_test : public backend_test {
 protected:
  void compare(std::uint64_t first_seed, std::uint64_t cases, int longest_side) const {
    cpu_context one_thread{1};
    result_tally tally;
    for (std::uint64_t seed = first_seed; seed < first_seed + cases; ++seed) {
      const auto [subject, setting] = random_case::of(seed, longest_side);
      SCOPED_TRACE(testing::Message()
                   << "MUSTER_TEST_SEED=" << seed << ": " << subject.name << " on " << setting);
      const trial expected{one_thread, subject, setting};
      const trial actual{context(), subject, setting};
      actual.run();
      expected.run();
      ASSERT_TRUE(same_items(actual.snapshot(), expected.snapshot()));
      tally.add(subject.name, has_result(expected, subject));
    }
    tally.expect_enough();
    std::cout << cases << " random cases agree.\n";
  }
};

using RandomCases = random_cases_test;
INSTANTIATE_TEST_SUITE_P(, RandomCases, testing::Values(backend::cpu_all_threads, backend::cuda),
                         testing::PrintToStringParamName());

TEST_P(RandomCases, SmallFramesGiveTheBytesOfOneThread) {
  compare(1'000'000, GetParam() == backend::cuda ? 40 : 400, 240);
}

TEST_P(RandomCases, LargeFramesGiveTheBytesOfOneThread) {
  compare(number_from("MUSTER_TEST_SEED", 1), number_from("MUSTER_TEST_CASES", 20), 1600);
}

}  // namespace
}  // namespace muster::tests
