#pragma once

// Each command has a file in this folder. These declare its flags and help, and return its work.

#include "flags.hpp"

namespace muster::cli {

action define_points(flag_set& flags);
action define_histogram(flag_set& flags);
action define_keypoints(flag_set& flags);
action define_threshold(flag_set& flags);
action define_equalize(flag_set& flags);
action define_edges(flag_set& flags);
action define_lines(flag_set& flags);
action define_segments(flag_set& flags);
action define_circles(flag_set& flags);
action define_shadows(flag_set& flags);
action define_sun_hours(flag_set& flags);
action define_devices(flag_set& flags);

}  // namespace muster::cli
