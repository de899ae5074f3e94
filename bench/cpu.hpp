#pragma once

// What the CPU sections share.

#include <functional>
#include <string>
#include <utility>

#include "muster/context.hpp"
#include "report.hpp"
#include "timing.hpp"

namespace muster::bench {

// muster's time and its peer's.
std::pair<double, peer> time_both(const work_function& ours, const char* name, const work_function& theirs);

// Makes two tables, with OpenCV held to as many threads as the context has.
void on_one_thread_and_all(report& results, const std::string& section, const std::string& title,
                           const std::function<void(cpu_context&)>& add_rows);

void bench_cpu_rows(report& results);
void bench_cpu_corners(report& results);
void bench_cpu_keypoint_lists(report& results);
void bench_cpu_contrast(report& results);
void bench_cpu_edges(report& results);
void bench_cpu_lines(report& results);
void bench_cpu_segments(report& results);
void bench_cpu_circles(report& results);
void bench_cpu_shadows(report& results);

}  // namespace muster::bench
