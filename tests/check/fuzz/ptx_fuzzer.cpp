#include "tests/check/fuzz/harness.hpp"

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  muster::check::ptx::harness::try_ptx({reinterpret_cast<const char*>(data), size});
  return 0;
}
