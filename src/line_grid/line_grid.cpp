// How many cells a grid has, by OpenCV's rules, and the refusal of grids that make no sense.

#include "muster/line_grid.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "core/message.hpp"
#include "line_grid/checked_space.hpp"

namespace muster {
namespace {

using detail::message;

constexpr double half_turn = std::numbers::pi;
constexpr double largest_angle = 4 * half_turn;

// Whose errors these are.
struct grid_checks {
  const char* operation;
  const char* name;

  template <class... Parts>
  [[noreturn]] void refuse(error_code code, const Parts&... parts) const {
    throw error{code, message(operation, ": ", parts...)};
  }

  void check_extent(const char* image, extent size) const {
    if (size.width < 0 || size.height < 0 || size.batch < 0) {
      refuse(error_code::invalid_argument, image, " is ", size.width, " x ", size.height, " in a batch of ",
             size.batch, "; no size may be negative");
    }
    if (size.width > max_hough_side || size.height > max_hough_side) {
      refuse(error_code::too_large, image, " is ", size.width, " x ", size.height, "; a side is at most ",
             max_hough_side);
    }
  }

  [[nodiscard]] float checked_step(const char* field, double step) const {
    if (std::isnan(step) || step <= 0 || step > std::numeric_limits<float>::max())
      refuse(error_code::invalid_argument, name, field, " is ", step, "; it must be positive and finite");
    return static_cast<float>(step);
  }

  [[nodiscard]] int angles(const line_grid& grid) const {
    const double step = checked_step(".theta_step", grid.theta_step);
    const bool in_order = -largest_angle <= grid.min_theta && grid.min_theta <= grid.max_theta &&
                          grid.max_theta <= largest_angle;
    if (!in_order) {
      refuse(error_code::invalid_argument, name, ".min_theta and max_theta are ", grid.min_theta, " and ",
             grid.max_theta, "; they must be in order, and within two turns of 0");
    }
    const double range = grid.max_theta - grid.min_theta;
    double count = range == 0 ? 1 : std::floor(range / step) + 1;
    if (count > 1 && std::abs(half_turn - (count - 1) * step) < step / 2) --count;
    if (count > max_hough_angles) {
      refuse(error_code::too_large, name, ".theta_step is ", grid.theta_step, ", which gives ", count,
             " angles; the most is ", max_hough_angles);
    }
    return static_cast<int>(count);
  }

  [[nodiscard]] int rho_bins(extent size, const line_grid& grid, int angles) const {
    const auto span = static_cast<float>(2 * (size.width + size.height) + 1);
    const double count = std::max(std::rint(span / checked_step(".rho_step", grid.rho_step)), 1.0F);
    if (count > max_hough_rho_bins || count * angles > max_hough_cells) {
      refuse(error_code::too_large, name, ".rho_step is ", grid.rho_step, ", which gives ", count,
             " bins at each of ", angles, " angles; an accumulator has at most ", max_hough_rho_bins,
             " bins and ", max_hough_cells, " cells");
    }
    return static_cast<int>(count);
  }
};

}  // namespace

line_space::line_space(extent image, const line_grid& grid) : image_(image), grid_(grid) {
  const grid_checks checks{"line_space", "grid"};
  checks.check_extent("image", image);
  angles_ = checks.angles(grid);
  rho_bins_ = checks.rho_bins(image, grid, angles_);
}

void detail::check_hough_extent(const call& call, const char* name, extent size) {
  grid_checks{call.operation(), ""}.check_extent(name, size);
}

line_space detail::checked_space(const call& call, extent size, const line_grid& grid) {
  const grid_checks checks{call.operation(), "options.grid"};
  checks.check_extent("the image", size);
  static_cast<void>(checks.rho_bins(size, grid, checks.angles(grid)));
  return line_space{size, grid};
}

}  // namespace muster
