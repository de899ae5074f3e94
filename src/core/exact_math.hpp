#pragma once

// Floating-point steps that give the same bits on the host and on a GPU. The GPU's compilers fuse a product
// with a sum unless one of them is spelt out like this; division and square roots are exact as they are.

#include <cmath>
#include <cstdint>
#include <numbers>

#include "muster/detail/config.hpp"

namespace muster::detail {

// 2⁶⁴ over the golden ratio. Its multiples spread evenly over the 64-bit numbers.
inline constexpr std::uint64_t golden_step = 0x9E37'79B9'7F4A'7C15;

MUSTER_HOST_DEVICE inline float times(float a, float b) {
#ifdef __CUDA_ARCH__
  return __fmul_rn(a, b);
#else
  return a * b;
#endif
}

MUSTER_HOST_DEVICE inline double times(double a, double b) {
#ifdef __CUDA_ARCH__
  return __dmul_rn(a, b);
#else
  return a * b;
#endif
}

template <class Real>
struct direction {
  Real cosine;
  Real sine;
};

// The cosine and sine of an angle of a few turns at most, within two units in the last place. The host's and
// the GPU's own functions differ in that place, and a table sent from the host would cost each call a copy.
MUSTER_HOST_DEVICE inline direction<double> direction_of(double angle) {
  constexpr double quarter_turn = std::numbers::pi / 2;
  constexpr double quarter_turn_remainder = 6.123233995736766e-17;
  constexpr int terms = 9;
  const double quarters = std::rint(angle / quarter_turn);
  const double rest = std::fma(-quarters, quarter_turn_remainder, std::fma(-quarters, quarter_turn, angle));

  // Taylor's series, from their last terms back.
  const double square = times(rest, rest);
  double cosine = 1;
  double sine = 1;
  MUSTER_UNROLL
  for (int term = terms; term > 0; --term) {
    cosine = std::fma(times(square, -1.0 / ((2 * term - 1) * (2 * term))), cosine, 1.0);
    sine = std::fma(times(square, -1.0 / ((2 * term) * (2 * term + 1))), sine, 1.0);
  }
  sine = times(sine, rest);

  const auto quadrant = static_cast<unsigned>(static_cast<int>(quarters));
  const direction<double> turned =
      quadrant % 2 == 0 ? direction<double>{cosine, sine} : direction<double>{-sine, cosine};
  return quadrant / 2 % 2 == 0 ? turned : direction<double>{-turned.cosine, -turned.sine};
}

}  // namespace muster::detail
