#pragma once

#include <map>
#include <utility>

#include "check/detectors/reporter.hpp"
#include "check/machine/observer.hpp"

namespace muster::check {

// Reports what needs no history: bad addresses, uninitialised values, counters that wrap, and kernels that
// stop.
class fault_detector : public observer {
 public:
  fault_detector(const device& machine, const launch& config, reporter& reports)
      : machine_(machine), config_(config), reports_(reports) {}

  void accessed_badly(const bad_access& access) override;
  void used_uninitialised(const threads& who, use how, origin_id from) override;
  void incremented(const memory_access& access, const row& limits) override;
  void stopped(const threads& who, progress how, const std::string& reason) override;

 private:
  const device& machine_;
  const launch& config_;
  reporter& reports_;
  std::map<site_id, bool> has_constant_limit_;
  std::map<std::tuple<const void*, std::uint32_t, std::uint64_t>, std::uint64_t> increments_;  // by counter
};

// The report of an access that is outside its memory, without its event.
finding out_of_bounds_finding(access_fault fault, std::string_view noun, const memory_label& near);

// The report of an uninitialised value. Its use is still to be added to the events.
finding uninitialised_finding(const reporter& reports, const origin& load, use how,
                              const work* issuer = nullptr);

}  // namespace muster::check
