#include <gtest/gtest.h>

#include <cstdlib>

#include "support/backends.hpp"
#include "support/instruction_sets.hpp"

int main(int argc, char** argv) {
  // Properties are seeded and quick, unless the caller's own RC_PARAMS asks for a longer search.
  setenv("RC_PARAMS", "seed=1 max_success=12 verbose_progress=0", 0);  // NOLINT(concurrency-mt-unsafe)
  testing::InitGoogleTest(&argc, argv);
  if (muster::tests::is_switched_on("MUSTER_TEST_EVERY_TARGET")) muster::tests::repeat_for_each_target();
  const int status = RUN_ALL_TESTS();

  // CTest can only tell from the exit status that nothing ran.
  const testing::UnitTest& tests = *testing::UnitTest::GetInstance();
  const bool all_skipped = tests.skipped_test_count() > 0 && tests.successful_test_count() == 0;
  return status == 0 && all_skipped ? MUSTER_TEST_SKIP_STATUS : status;
}
