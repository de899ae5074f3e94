#pragma once

// Every operation across the shapes that frames come in. Both tables serve either back end.

#include <functional>
#include <memory>

#include "muster/context.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace muster::bench {

using clock_function = std::function<double(const work_function&)>;

// Sizes, an odd size, a mask, 16 bits and a batch.
void bench_shapes(report& results, const std::string& section, const std::string& title, context& context,
                  const clock_function& time_of);

// Time and scratch at 1080p and at ten times its pixels, each in a new context. The sizes take turns, and
// each keeps its best time.
void bench_growth(report& results, const std::string& section, const std::string& title,
                  const std::function<std::unique_ptr<context>()>& make_context,
                  const clock_function& time_of, int turns = 1);

}  // namespace muster::bench
