#include "support/instruction_sets.hpp"

#include <gtest/gtest.h>
#include <hwy/targets.h>

#include <iostream>
#include <optional>

namespace muster::tests {
namespace {

class target_switch : public testing::EmptyTestEventListener {
 public:
  void OnTestIterationStart(const testing::UnitTest& /*tests*/, int iteration) override {
    target_ = instruction_sets().at(static_cast<std::size_t>(iteration));
    std::cout << "Highway target: " << name_of_target(target_) << '\n';
  }

  // For each test, since some choose targets of their own.
  void OnTestStart(const testing::TestInfo& /*test*/) override { chosen_.emplace(target_); }
  void OnTestEnd(const testing::TestInfo& /*test*/) override { chosen_.reset(); }

 private:
  std::int64_t target_ = 0;
  std::optional<only_target> chosen_;
};

}  // namespace

std::vector<std::int64_t> instruction_sets() {
  static const std::vector<std::int64_t> targets = hwy::SupportedAndGeneratedTargets();
  return targets;
}

const char* name_of_target(std::int64_t target) { return hwy::TargetName(target); }

only_target::only_target(std::int64_t target) { hwy::SetSupportedTargetsForTest(target); }
only_target::~only_target() { hwy::SetSupportedTargetsForTest(0); }

void repeat_for_each_target() {
  GTEST_FLAG_SET(repeat, static_cast<int>(instruction_sets().size()));
  testing::UnitTest::GetInstance()->listeners().Append(new target_switch);
}

}  // namespace muster::tests
