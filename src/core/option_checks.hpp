#pragma once

// Checks of the numbers in an operation's options.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>

#include "core/message.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// Refuses NaN and infinity too.
template <class Number>
void check_not_negative(const call& call, const char* name, Number value) {
  if (value < 0 || !std::isfinite(static_cast<double>(value)))
    call.fail(error_code::invalid_argument,
              message(name, " is ", value, "; it must be finite and not negative"));
}

// options.count, or the largest number if there is none.
inline std::int64_t checked_count(const call& call, const std::optional<std::int64_t>& count) {
  if (count) check_not_negative(call, "options.count", *count);
  return count.value_or(std::numeric_limits<std::int64_t>::max());
}

}  // namespace muster::detail
