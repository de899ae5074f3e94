#pragma once

#include <optional>

#include "flags.hpp"
#include "muster/fast.hpp"
#include "pixels/unsigned_input.hpp"

namespace muster::cli {

struct fast_flags {
  std::optional<double> threshold;
  bool no_suppress = false;

  // The name of one that the user gave, or null.
  [[nodiscard]] const char* given() const;
};

void add_fast_flags(flag_set& flags, fast_flags& options);

class fast_detector {
 public:
  // How far from a pixel it looks.
  static constexpr int reach = 3;

  fast_detector(context& context, const fast_flags& flags) : context_(context), flags_(flags) {}

  // Fills `corners` in raster order, growing it as needed, and returns them.
  std::vector<keypoint> find(const frame& input, const unsigned_image& image, list<keypoint>& corners);

 private:
  static double choose_threshold(const frame& input, const unsigned_image& image);

  context& context_;
  fast_flags flags_;
};

}  // namespace muster::cli
