#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <tuple>

#include "check/detectors/places.hpp"
#include "check/detectors/work.hpp"
#include "check/report/journal.hpp"

namespace muster::check {

// Writes each finding once, and counts its repeats.
class reporter {
 public:
  reporter(const device& machine, journal& log) : sources(machine), log_(log) {}

  // `first` and `second` tell findings apart: places' numbers, or what key_of gives. `make` is called only
  // for a new one.
  template <class Make>
  void report(rule broken, std::uint64_t first, std::uint64_t second, std::uint64_t count, Make make) {
    tally& seen = tallies_[{broken, std::min(first, second), std::max(first, second)}];
    if (seen.count == 0) {
      finding found = make();
      found.broken = broken;
      found.count = seen.written = count;
      seen.number = log_.add(found);
    }
    seen.count += count;
  }

  void write_counts();

  [[nodiscard]] journal& log() const { return log_; }
  [[nodiscard]] std::uint64_t key_of(site_id id) { return sources.at(id).number; }
  [[nodiscard]] static std::uint64_t key_of(const host_stack& calls);

  // Where all the frames are the toolkit's, those of the launch follow them, to lead back to the user's code.
  [[nodiscard]] event event_at(site_id id, std::string what, const work* launch = nullptr) const;

  places sources;
  const work* running = nullptr;  // the launch that `event_at` takes if it is given none

 private:
  struct tally {
    std::uint64_t number = 0;
    std::uint64_t count = 0;
    std::uint64_t written = 0;
  };

  journal& log_;
  std::map<std::tuple<rule, std::uint64_t, std::uint64_t>, tally> tallies_;
};

}  // namespace muster::check
