#pragma once

// Gives each operation its place in the order, and knows what the host has waited for.

#include <cstdint>
#include <vector>

#include "check/detectors/work.hpp"

namespace muster::check::runtime {

// Everything that is over once this work is.
inline vector_clock end_of(const work& place) {
  vector_clock end = place.after;
  end.raise(place.chain, place.step);
  return end;
}

inline vector_clock joined(vector_clock first, const vector_clock& second) {
  first.join(second);
  return first;
}

class timeline {
 public:
  // Adds what the host knows to the work's clocks, and puts it on a chain. `place.chain` is the first guess.
  void assign(work& place) {
    place.after.join(host_);
    if (place.early_after) place.early_after->join(host_);
    if (place.chain >= lengths_.size() || !covers(place.after, place.chain))
      place.chain = first_covered_chain(place.after);
    if (place.chain == lengths_.size()) lengths_.push_back(0);
    place.step = ++lengths_[place.chain];
    everything_.raise(place.chain, place.step);
  }

  void host_saw(const vector_clock& over) { host_.join(over); }

  [[nodiscard]] bool host_has_seen(const vector_clock& clock) const {
    for (std::uint32_t chain = 0; chain < lengths_.size(); ++chain)
      if (clock.at(chain) > host_.at(chain)) return false;
    return true;
  }

  [[nodiscard]] const vector_clock& host() const { return host_; }
  [[nodiscard]] const vector_clock& everything() const { return everything_; }

 private:
  // Work that comes after all of a chain anyway can extend it without gaining any order. So there are only
  // about as many chains as the program has had unordered operations at once.
  [[nodiscard]] bool covers(const vector_clock& after, std::uint32_t chain) const {
    return after.at(chain) == lengths_[chain];
  }

  [[nodiscard]] std::uint32_t first_covered_chain(const vector_clock& after) const {
    std::uint32_t chain = 0;
    while (chain < lengths_.size() && !covers(after, chain)) ++chain;
    return chain;
  }

  std::vector<std::uint32_t> lengths_;
  vector_clock host_;  // all host threads count as one
  vector_clock everything_;
};

}  // namespace muster::check::runtime
