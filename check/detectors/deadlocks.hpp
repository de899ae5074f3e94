#pragma once

#include "check/detectors/races.hpp"
#include "check/machine/grid.hpp"

namespace muster::check {

// Says who in a stalled kernel waits for what, and where.
void report_stall(reporter& reports, const history& past, const past_launch& kernel, grid& stalled,
                  race_detector& races);

// Says where a kernel was when time ran out.
void report_unfinished(reporter& reports, const past_launch& kernel, grid& unfinished);

}  // namespace muster::check
