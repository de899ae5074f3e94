#pragma once

// Height maps, and calls that take them from the host and bring the result back.

#include <cstdint>
#include <limits>
#include <ostream>
#include <span>
#include <vector>

#include "muster/shadows.hpp"
#include "reference/shadows.hpp"
#include "support/backends.hpp"
#include "support/picture.hpp"

namespace muster::tests {

inline constexpr float no_height = std::numeric_limits<float>::quiet_NaN();

template <class T>
picture<T> filled(int width, int height, T value) {
  return {width, height, std::vector<T>(item_count({width, height}), value)};
}

// Rough hills about 6 high, with a tower on one cell in 200 and nodata on one in 100.
picture<float> hills(int width, int height, std::uint64_t seed = 1);

// A mask in `options` is in host memory, as the heights are.
picture<std::uint8_t> shadows_of(context& context, const picture<float>& heights, sun_position sun,
                                 shadow_options options = {});
picture<float> hours_of(context& context, const picture<float>& heights, std::span<const weighted_sun> suns,
                        shadow_options options = {});

// A failure says how many cells differ, and where the first is.
testing::AssertionResult same_verdicts(const picture<std::uint8_t>& actual,
                                       const picture<std::uint8_t>& expected);

// The march must be right at each centre, and the sweep somewhere within each cell. It judges one row in
// `row_step`, and passes over nodata.
testing::AssertionResult fits_geometry(const picture<std::uint8_t>& actual,
                                       const reference::block_shadow& geometry, shadow_method method,
                                       int row_step = 1);

struct shadow_path {
  backend which;
  shadow_method method;
};

std::ostream& operator<<(std::ostream& out, shadow_path path);

// Both methods on each of the back ends.
std::vector<shadow_path> shadow_paths(std::span<const backend> backends = all_backends);

class shadow_test : public context_test, public testing::WithParamInterface<shadow_path> {
 protected:
  void SetUp() override { open(GetParam().which); }

  [[nodiscard]] static shadow_method method() { return GetParam().method; }
  [[nodiscard]] static bool marches() { return method() == shadow_method::march; }

  [[nodiscard]] picture<std::uint8_t> cast(const picture<float>& heights, sun_position sun,
                                           cell_size cell = {}) const {
    return shadows_of(context(), heights, sun, {.cell_size = cell, .method = method()});
  }
};

}  // namespace muster::tests

namespace muster {

std::ostream& operator<<(std::ostream& out, sun_position sun);

}  // namespace muster
