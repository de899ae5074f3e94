#pragma once

// The output of a call, with poison in it and round it.

#include <gtest/gtest.h>

#include <cstdint>
#include <memory>
#include <vector>

#include "conformance/operation.hpp"
#include "support/placed_image.hpp"

namespace muster::tests {

// What one frame should hold.
struct expectation {
  bytes items;
  bool incomplete = false;
};

class placed_output {
 public:
  virtual ~placed_output() = default;

  // Sets the output's part of the arguments.
  virtual void describe(arguments& call) const = 0;

  // With poison, or with zeros if the operation adds to it.
  virtual void refill() = 0;

  // These two wait, and also look at the bytes round the output.
  [[nodiscard]] virtual testing::AssertionResult holds(const std::vector<expectation>& frames) const = 0;
  [[nodiscard]] virtual testing::AssertionResult is_untouched() const = 0;

  // Waits, and returns bytes that are equal wherever the result and what lies round it are.
  [[nodiscard]] virtual bytes snapshot() const = 0;
};

// For an input of extent `size`. Only a list has a capacity, and only an image more layout than an offset.
std::unique_ptr<placed_output> place_output(context& context, const output_form& form, extent size,
                                            std::int64_t capacity, const layout& shape);

}  // namespace muster::tests
