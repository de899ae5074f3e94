#pragma once

// What the source says of each site.

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "check/machine/device.hpp"
#include "check/report/finding.hpp"

namespace muster::check {

struct place {
  std::uint32_t number = 0;  // the same for copies that the compiler made of one piece of source
  bool is_toolkit = false;
  bool is_in_group_algorithm = false;  // a reduction or scan of cooperative groups
  bool is_in_algorithm = false;        // CUB's or Thrust's, as opposed to a mere wrapper such as atomicAdd
};

class places {
 public:
  explicit places(const device& machine) : machine_(machine) {}

  [[nodiscard]] const site& site_of(site_id id) const { return machine_.sites[id]; }
  [[nodiscard]] std::vector<frame> frames_of(site_id id) const;

  const place& at(site_id id) {
    return id < known_.size() && known_[id].number != 0 ? known_[id] : learn(id);
  }

 private:
  const place& learn(site_id id);

  const device& machine_;
  std::vector<place> known_;
  std::map<std::string, std::uint32_t> numbers_;
};

}  // namespace muster::check
