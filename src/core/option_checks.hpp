#pragma once

// Checks of the numbers in an operation's arguments.

#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <type_traits>

#include "core/message.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// Refuses NaN and infinity too.
template <class Number>
void check_not_negative(const call& call, const char* name, Number value) {
  if (value < 0 || !std::isfinite(static_cast<double>(value)))
    call.fail(error_code::invalid_argument,
              message(name, " is ", value,
                      std::is_integral_v<Number> ? "; it must not be negative"
                                                 : "; it must be finite and not negative"));
}

// Both ends are included, and NaN is refused.
template <class Number>
void check_between(const call& call, const char* name, Number value, std::type_identity_t<Number> low,
                   std::type_identity_t<Number> high) {
  if (!(value >= low && value <= high))
    call.fail(error_code::invalid_argument,
              message(name, " is ", value, "; it must be from ", low, " to ", high));
}

// check_image, for an operation with a limit of its own.
inline void check_image_within(const call& call, const char* name, const region& image, int longest_side) {
  call.check_image(name, image);
  if (image.width > longest_side || image.height > longest_side) {
    call.fail(error_code::too_large,
              message(name, " is ", image.width, " x ", image.height, "; a side is at most ", longest_side));
  }
}

// The low, high and norm that Canny takes, in the options of any operation that passes them on.
template <class Options>
void check_edge_options(const call& call, const Options& options) {
  using norm = decltype(options.norm);
  check_not_negative(call, "options.low", options.low);
  check_not_negative(call, "options.high", options.high);
  if (options.norm != norm::l1 && options.norm != norm::l2) {
    call.fail(error_code::invalid_argument,
              message("options.norm is ", static_cast<int>(options.norm), "; it must be l1 or l2"));
  }
}

// options.count, or the largest number if there is none.
inline std::int64_t checked_count(const call& call, const std::optional<std::int64_t>& count) {
  if (count) check_not_negative(call, "options.count", *count);
  return count.value_or(std::numeric_limits<std::int64_t>::max());
}

}  // namespace muster::detail
