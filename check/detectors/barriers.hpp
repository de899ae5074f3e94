#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "check/detectors/reporter.hpp"
#include "check/machine/observer.hpp"

namespace muster::check {

// Finds barriers that not every thread reaches. A GPU lets them pass, which is why such code often seems to
// work.
class barrier_detector : public observer {
 public:
  barrier_detector(const launch& config, reporter& reports) : config_(config), reports_(reports) {}

  void block_started(block_id block) override;
  void accessed(const memory_access& access) override;
  void exited(const threads& who) override;
  void barrier_passed(const barrier_pass& pass) override;
  void left_out_of_own_mask(const threads& who, lane_mask named) override;

 private:
  struct departure {
    threads who;
    std::uint64_t passes = 0;  // how many barriers the block had passed
    site_id last_access = 0;
  };

  struct block_history {
    std::uint64_t passes = 0;
    std::vector<std::uint64_t>
        first_pass;  // for each of the kernel's barriers, counting from 1; 0 if not yet
    std::vector<departure> departures;
    std::vector<per_lane<site_id>> last_accesses;  // for each warp
  };

  void check_agreement(const barrier_pass& pass);
  void check_departure(const barrier_pass& pass, const departure& gone, std::uint64_t first_pass);
  bool comes_after(site_id later, site_id earlier);
  [[nodiscard]] event waiting_event(const barrier_pass& pass, const threads& first) const;

  const launch& config_;
  reporter& reports_;
  std::vector<block_history> seats_;
  std::map<std::uint32_t, std::size_t> barrier_numbers_;  // by place
  std::map<std::pair<site_id, site_id>, bool> known_order_;
};

}  // namespace muster::check
