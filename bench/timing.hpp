#pragma once

#include <algorithm>
#include <chrono>
#include <functional>
#include <vector>

namespace muster::bench {

using work_function = std::function<void()>;

inline double wall_time(const work_function& work) {
  const auto start = std::chrono::steady_clock::now();
  work();
  return std::chrono::duration<double, std::micro>(std::chrono::steady_clock::now() - start).count();
}

// The median of `measure`, after warming up, over about 50 ms and at least 11 runs. Work that takes more than
// those 50 ms is measured once, after one run to warm up.
inline double median_time(const std::function<double()>& measure) {
  constexpr int warm_up_runs = 3;
  constexpr std::size_t fewest_runs = 11;
  constexpr std::chrono::duration<double, std::micro> duration = std::chrono::milliseconds{50};
  for (int run = 0; run < warm_up_runs; ++run) {
    if (const double time = measure(); run != 0 && time > duration.count()) return time;
  }
  std::vector<double> times;
  const auto end = std::chrono::steady_clock::now() + duration;
  while (times.size() < fewest_runs || std::chrono::steady_clock::now() < end) times.push_back(measure());
  std::ranges::sort(times);
  return times[times.size() / 2];
}

}  // namespace muster::bench
