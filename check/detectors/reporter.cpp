#include "check/detectors/reporter.hpp"

#include <algorithm>
#include <functional>
#include <string_view>

#include "check/report/frames.hpp"

namespace muster::check {

void reporter::write_counts() {
  for (auto& [key, seen] : tallies_) {
    if (seen.written != seen.count) log_.recount(seen.number, seen.count);
    seen.written = seen.count;
  }
}

event reporter::event_at(site_id id, std::string what, const work* launch) const {
  event made{std::move(what), sources.frames_of(id)};
  if (launch == nullptr) launch = running;
  if (launch != nullptr && std::ranges::all_of(made.frames, is_toolkit))
    std::ranges::move(host_frames(launch->issued_at), std::back_inserter(made.frames));
  return made;
}

std::uint64_t reporter::key_of(const host_stack& calls) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(calls.data()), calls.size() * sizeof(void*)});
}

}  // namespace muster::check
