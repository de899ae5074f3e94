#include "report.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <cstdio>
#include <stdexcept>

namespace muster::bench {

std::string microseconds(double time) {
  return time < 100 ? fmt::format("{:.1f}", time) : fmt::format("{:.0f}", time);
}

void print_row(const std::vector<std::string>& cells) {
  for (const std::string& cell : cells) fmt::print("| {}{}", cell, cell.empty() ? "" : " ");
  fmt::print("|\n");
  static_cast<void>(std::fflush(stdout));
}

bool report::start(const std::string& section, const std::string& title) const {
  if (!wanted_.empty() && std::ranges::find(wanted_, section) == wanted_.end()) return false;
  fmt::print("\n### {}\n\n", title);
  return true;
}

bool report::begin(const std::string& section, const std::string& title) const {
  if (!start(section, title)) return false;
  print_row({"work", "muster, µs", "compared with", "its time, µs", "speed-up", "target"});
  fmt::print("|---|--:|---|--:|--:|---|\n");
  return true;
}

bool report::begin(const std::string& section, const std::string& title,
                   const std::vector<std::string>& columns) const {
  if (!start(section, title)) return false;
  print_row(columns);
  fmt::print("|---|");
  for (std::size_t column = 1; column < columns.size(); ++column) fmt::print("--:|");
  fmt::print("\n");
  return true;
}

std::string report::verdict(const std::string& goal, bool met) {
  ++(met ? met_ : missed_);
  return goal + (met ? ": met" : ": **missed**");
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
  print_row({work, microseconds(time), other ? other->name : "", other ? microseconds(other->time) : "",
             other ? fmt::format("{:.2f}×", other->time / time) : "",
             goal.empty() ? "" : verdict(goal, met)});
}

void report::finish() const { fmt::print("\n{} targets met, {} missed.\n", met_, missed_); }

void require(bool correct, const std::string& work) {
  if (!correct) throw std::runtime_error{"wrong result: " + work};
}

}  // namespace muster::bench
