// Seeded random cases, on which a back end must give the bytes of one CPU thread. There are few unless
// MUSTER_TEST_CASES asks for more, and a failure names the seed that repeats it.

#include "hardware/random_cases.hpp"

#include <iostream>

#include "support/backends.hpp"
#include "support/environment.hpp"

namespace muster::tests {
namespace {

class random_cases_test : public backend_test {
 protected:
  // Also requires that most cases have a result, which two back ends that wrote nothing would agree on.
  void compare(std::uint64_t first_seed, std::uint64_t cases, int longest_side) const {
    cpu_context one_thread{1};
    std::uint64_t with_results = 0;
    for (std::uint64_t seed = first_seed; seed < first_seed + cases; ++seed) {
      const auto [subject, setting] = random_case::of(seed, longest_side);
      SCOPED_TRACE(testing::Message()
                   << "MUSTER_TEST_SEED=" << seed << ": " << subject.name << " on " << setting);
      const trial expected{one_thread, subject, setting};
      const trial actual{context(), subject, setting};
      actual.run();
      expected.run();
      ASSERT_TRUE(same_items(actual.snapshot(), expected.snapshot()));
      if (has_result(expected, subject)) ++with_results;
    }
    std::cout << cases << " random cases agree, and " << with_results << " of them have a result.\n";
    EXPECT_GE(with_results, cases / 2);
  }

 private:
  static bool has_result(const trial& on_cpu, const operation& subject) {
    return subject.output.is_list() ? on_cpu.call().output_states->found > 0 : !on_cpu.output_is_untouched();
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
