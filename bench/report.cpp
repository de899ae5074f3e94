#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace muster::bench {
namespace {

std::string microseconds(double time) {
  return time < 100 ? fmt::format("{:.1f}", time) : fmt::format("{:.0f}", time);
}

}  // namespace

bool report::begin(const std::string& section, const std::string& title) {
  if (!wanted_.empty() && std::ranges::find(wanted_, section) == wanted_.end()) return false;
  fmt::print("\n### {}\n\n| work | muster, µs | compared with | its time, µs | speed-up | target |\n", title);
  fmt::print("|---|--:|---|--:|--:|---|\n");
  return true;
}

void report::add(const std::string& work, double time, const std::optional<peer>& other, target goal) {
  if (goal.speedup && other) {
    print(work, time, other, fmt::format("≥ {}×", *goal.speedup), other->time >= *goal.speedup * time);
  } else if (goal.time) {
    print(work, time, other, fmt::format("≤ {} µs", *goal.time), time <= *goal.time);
  } else {
    print(work, time, other, "", false);
  }
}

void report::add_crop(const std::string& work, double time, double aligned_time) {
  print(work + ", crop", time, peer{"aligned", aligned_time}, fmt::format("within {}×", crop_slowdown),
        time <= crop_slowdown * aligned_time);
}

void report::print(const std::string& work, double time, const std::optional<peer>& other,
                   const std::string& goal, bool met) {
  const std::string comparison =
      other ? fmt::format("{} | {} | {:.2f}×", other->name, microseconds(other->time), other->time / time)
            : "| |";
  std::string verdict;
  if (!goal.empty()) {
    verdict = goal + (met ? ": met" : ": **missed**");
    ++(met ? met_ : missed_);
  }
  fmt::print("| {} | {} | {} | {} |\n", work, microseconds(time), comparison, verdict);
  static_cast<void>(std::fflush(stdout));
}

void report::finish() const { fmt::print("\n{} targets met, {} missed.\n", met_, missed_); }

void require(bool correct, const std::string& work) {
  if (!correct) throw std::runtime_error{"wrong result: " + work};
}

}  // namespace muster::bench
