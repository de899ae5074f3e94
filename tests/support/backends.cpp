#include "support/backends.hpp"

#include <cstdlib>
#include <string_view>

#include "support/streams.hpp"

namespace muster::tests {

std::ostream& operator<<(std::ostream& out, backend which) {
  constexpr std::array names{"CpuOneThread", "CpuAllThreads", "Cuda"};
  return out << names.at(static_cast<std::size_t>(which));
}

std::unique_ptr<context> make_context(backend which) {
  if constexpr (has_cuda) {
    if (which == backend::cuda) return make_context_with_own_stream();
  }
  return std::make_unique<cpu_context>(which == backend::cpu_one_thread ? 1 : 0);
}

bool is_switched_on(const char* variable) {
  const char* value = std::getenv(variable);  // NOLINT(concurrency-mt-unsafe)
  return value != nullptr && std::string_view{value} == "1";
}

void context_test::open(backend which) {
  if (which == backend::cuda) {
    static const bool has_gpu = !cuda_devices().empty();
    const char* reason = built_with_cuda() ? "there is no GPU" : "muster was built without CUDA";
    if (!has_gpu && is_switched_on("MUSTER_TEST_REQUIRE_GPU")) FAIL() << reason;
    if (!has_gpu) GTEST_SKIP() << reason;
  }
  context_ = make_context(which);
}

void context_test::TearDown() {
  if (!context_) return;
  // A kernel's fault then fails the test that launched it.
  context_->sync();
  if constexpr (has_cuda) {
    if (context_->memory() == memory_kind::device) {
      EXPECT_EQ(take_cuda_error(), "cudaSuccess");
    }
  }
}

}  // namespace muster::tests
