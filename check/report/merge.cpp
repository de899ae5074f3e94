#include "check/report/merge.hpp"

#include <algorithm>
#include <map>
#include <set>
#include <tuple>

#include "check/report/frames.hpp"
#include "check/report/rules.hpp"

namespace muster::check {
namespace {

// A file and a line, or else a function and an offset.
struct place {
  bool in_file = false;
  std::string name;
  std::uint64_t number = 0;

  auto operator<=>(const place&) const = default;

  // The optimiser gives line 0 to an instruction that it made of several.
  [[nodiscard]] bool lost_its_line() const { return in_file && number == 0; }
};

place place_of(const event& happened) {
  const frame& shown = user_frame(happened);
  return shown.file.empty() ? place{false, shown.function, shown.offset}
                            : place{true, shown.file, shown.line};
}

std::set<place> places_of(const finding& found) {
  std::set<place> places;
  for (const event& happened : found.events) places.insert(place_of(happened));
  return places;
}

struct group {
  report merged;
  std::set<place> places;
  std::map<std::size_t, std::uint64_t> count_by_run = {};
};

std::vector<group> group_findings(const std::vector<std::vector<finding>>& runs, suppressions& allowed) {
  std::vector<group> groups;
  std::map<std::tuple<rule, std::set<place>, bool>, std::size_t> positions;
  for (std::size_t run = 0; run < runs.size(); ++run) {
    for (const finding& found : runs[run]) {
      const std::optional<std::string> suppressed_by = allowed.match(found);
      const std::set<place> places = places_of(found);
      const auto [position, is_new] =
          positions.try_emplace({found.broken, places, suppressed_by.has_value()}, groups.size());
      if (is_new) groups.push_back({{found, run, !is_warning(found.broken), suppressed_by}, places});
      group& same = groups[position->second];
      same.count_by_run[run] += found.count;
      same.merged.found.count = std::max(same.merged.found.count, same.count_by_run[run]);
    }
  }
  return groups;
}

bool start_at_one_place(const finding& one, const finding& other) {
  return !one.events.empty() && !other.events.empty() && place_of(one.events[0]) == place_of(other.events[0]);
}

// Whether `exact` is the fault of `vague`, with the lines that `vague` lacks.
bool supplies_lines(const group& exact, const group& vague) {
  const auto is_accounted_for = [&](const place& at) {
    return at.lost_its_line() || exact.places.contains(at);
  };
  return exact.merged.found.kernel == vague.merged.found.kernel &&
         std::ranges::any_of(vague.places, &place::lost_its_line) &&
         std::ranges::none_of(exact.places, &place::lost_its_line) &&
         std::ranges::all_of(vague.places, is_accounted_for);
}

bool makes_redundant(const group& greater, const group& lesser) {
  const finding& kept = greater.merged.found;
  const finding& dropped = lesser.merged.found;
  if (kept.broken == dropped.broken) {
    if (greater.merged.suppressed_by && !lesser.merged.suppressed_by) {
      return false;  // a suppression never hides more than it names
    }
    return (lesser.merged.suppressed_by && !greater.merged.suppressed_by &&
            greater.places == lesser.places) ||
           supplies_lines(greater, lesser);
  }
  if (dropped.broken == rule::same_value_write || dropped.broken == rule::volatile_sync) {
    return kept.broken == rule::race && greater.places == lesser.places;
  }
  return dropped.broken == rule::return_before_barrier && kept.broken == rule::barrier_divergence &&
         start_at_one_place(kept, dropped);
}

}  // namespace

std::vector<report> merge(const std::vector<std::vector<finding>>& runs, suppressions& allowed) {
  const std::vector<group> groups = group_findings(runs, allowed);
  std::vector<report> reports;
  for (const bool errors : {true, false}) {
    for (const group& candidate : groups) {
      const auto replaces = [&](const group& other) { return makes_redundant(other, candidate); };
      if (candidate.merged.is_error == errors && std::ranges::none_of(groups, replaces)) {
        reports.push_back(candidate.merged);
      }
    }
  }
  return reports;
}

}  // namespace muster::check
