#pragma once

// Fixtures that give a test a fresh context. Every test that needs a GPU has "Cuda" in its full name.

#include <gtest/gtest.h>

#include <array>
#include <memory>
#include <ostream>

#include "muster/context.hpp"

namespace muster::tests {

enum class backend { cpu_one_thread, cpu_all_threads, cuda };

inline constexpr std::array all_backends{backend::cpu_one_thread, backend::cpu_all_threads, backend::cuda};

std::ostream& operator<<(std::ostream& out, backend which);

// A CUDA context gets a non-blocking stream of its own, which nothing on the default stream would order.
std::unique_ptr<context> make_context(backend which);

// Whether an environment variable is 1.
bool is_switched_on(const char* variable);

class context_test : public testing::Test {
 protected:
  // Skips the test if it needs a GPU and there is none, or fails it if MUSTER_TEST_REQUIRE_GPU is 1.
  void open(backend which);
  void TearDown() override;

  [[nodiscard]] muster::context& context() const { return *context_; }
  [[nodiscard]] cuda_context& gpu() const { return dynamic_cast<cuda_context&>(*context_); }

 private:
  std::unique_ptr<muster::context> context_;
};

class backend_test : public context_test, public testing::WithParamInterface<backend> {
 protected:
  void SetUp() override { open(GetParam()); }
};

class cuda_test : public context_test {
 protected:
  void SetUp() override { open(backend::cuda); }
};

}  // namespace muster::tests

// Declares a suite whose TEST_Ps run on every back end.
#define MUSTER_BACKEND_SUITE(Suite)                                                   \
  using Suite = ::muster::tests::backend_test;                                        \
  INSTANTIATE_TEST_SUITE_P(, Suite, testing::ValuesIn(::muster::tests::all_backends), \
                           testing::PrintToStringParamName())
