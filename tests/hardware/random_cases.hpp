#pragma once

// A seed picks an operation, its options and a scene. The cases have no reference: back ends are compared.

#include <cmath>
#include <cstdint>

#include "conformance/trial.hpp"

namespace muster::tests {

// Draws for a case. Each is its own statement or a member of a braced list, so their order is fixed.
class dice {
 public:
  // Seeds in a row start far apart.
  explicit dice(std::uint64_t seed) : random_((seed ^ seed << 29) * 0x9E37'79B9'7F4A'7C15) {}

  // Both ends are included.
  int between(int low, int high) {
    return low + static_cast<int>(random_.below(static_cast<std::uint64_t>(high - low) + 1));
  }
  double real(double low, double high) { return low + (high - low) * random_.next() * 0x1p-32; }
  bool one_in(int chances) { return between(1, chances) == 1; }

  // From 0 to `most`, with small numbers as likely as large ones.
  int any_scale(int most) { return static_cast<int>(std::pow(most + 2.0, real(0, 1)) - 1); }

  template <class Enum>
  Enum up_to(Enum last) {
    return static_cast<Enum>(between(0, static_cast<int>(last)));
  }

 private:
  random_numbers random_;
};

// One of the library's operations, with every option drawn.
operation random_operation(dice& draw);

struct random_case {
  operation subject;
  scene setting;

  // Frames have up to about `longest_side` pixels on a side.
  static random_case of(std::uint64_t seed, int longest_side);
};

}  // namespace muster::tests
