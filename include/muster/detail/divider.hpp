#pragma once

#include <cstdint>

#include "muster/detail/config.hpp"

namespace muster::detail {

// Divides numbers that aren't negative by a value that the host knows. A GPU has no instruction for it, so
// there it is a multiplication and one correction. A divisor of 0, that of an empty view, counts as 1.
class divider {
 public:
  struct result {
    std::int64_t quotient;
    std::int64_t remainder;
  };

  explicit divider(std::int64_t divisor)
      : divisor_(larger<std::int64_t>(divisor, 1)),
        reciprocal_(UINT64_MAX / static_cast<std::uint64_t>(divisor_)) {}

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t divisor() const { return divisor_; }

  [[nodiscard]] MUSTER_HOST_DEVICE result divide(std::int64_t value) const {
#ifdef __CUDA_ARCH__
    const auto quotient =
        static_cast<std::int64_t>(__umul64hi(static_cast<std::uint64_t>(value), reciprocal_));
    const std::int64_t remainder = value - quotient * divisor_;
    return remainder < divisor_ ? result{quotient, remainder} : result{quotient + 1, remainder - divisor_};
#else
    return {value / divisor_, value % divisor_};
#endif
  }

 private:
  std::int64_t divisor_;
  std::uint64_t reciprocal_;
};

}  // namespace muster::detail
