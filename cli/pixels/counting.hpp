#pragma once

#include "muster/select.hpp"

namespace muster::cli {

// Counts the pixels that pass a test. The counts are doubles, as they go into shares and densities.
class pixel_counter {
 public:
  explicit pixel_counter(context& context) : context_(context), no_room_(context, 0) {}

  double count(const any_view& image, const value_test& test = nonzero()) {
    select(context_, image, no_room_, test);
    return static_cast<double>(no_room_.states_sync(context_).front().found);
  }

 private:
  context& context_;
  list<point> no_room_;
};

}  // namespace muster::cli
