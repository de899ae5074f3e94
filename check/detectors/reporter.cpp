#include "check/detectors/reporter.hpp"

#include <functional>
#include <string_view>

namespace muster::check {

void reporter::write_counts() {
  for (auto& [key, seen] : tallies_) {
    if (seen.written != seen.count) log_.recount(seen.number, seen.count);
    seen.written = seen.count;
  }
}

std::uint64_t reporter::key_of(const host_stack& calls) {
  return std::hash<std::string_view>{}(
      {reinterpret_cast<const char*>(calls.data()), calls.size() * sizeof(void*)});
}

}  // namespace muster::check
