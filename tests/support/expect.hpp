#pragma once

// Comparisons whose failures name the first item that differs.

#include <gtest/gtest.h>

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

#include "muster/bin_counts.hpp"
#include "muster/error.hpp"
#include "support/item_type.hpp"

namespace muster::tests {

testing::AssertionResult same_bytes(std::span<const std::byte> actual, std::span<const std::byte> expected,
                                    const item_type& type);

// Compares bytes, so NaN equals itself and -0 differs from +0.
template <class T>
testing::AssertionResult same_items(const std::vector<T>& actual, const std::vector<T>& expected) {
  return same_bytes(std::as_bytes(std::span{actual}), std::as_bytes(std::span{expected}), type_of<T>);
}

testing::AssertionResult same_totals(const bin_totals& actual, const bin_totals& expected);

testing::AssertionResult is_error(error_code expected, const std::optional<error>& actual);

template <class Function>
std::optional<error> error_from(const Function& function) {
  try {
    function();
  } catch (const error& failure) {
    return failure;
  }
  return std::nullopt;
}

}  // namespace muster::tests

// Expects an expression to throw muster::error with the named code.
#define EXPECT_ERROR(code, ...)          \
  EXPECT_TRUE(::muster::tests::is_error( \
      ::muster::error_code::code, ::muster::tests::error_from([&] { static_cast<void>(__VA_ARGS__); })))
