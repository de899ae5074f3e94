#pragma once

#include <algorithm>
#include <map>
#include <utility>

#include "check/detectors/host_watch.hpp"
#include "check/machine/observer.hpp"

namespace muster::check {

// The pinned and managed memory that one kernel uses.
class host_footprint : public observer {
 public:
  void accessed(const memory_access& access) override {
    if (access.owner == nullptr || !access.owner->host_can_touch()) return;
    signals_host_ = signals_host_ || access.manner.how == strength::is_volatile || access.manner.reaches_host;
    extent& used = extents_[{access.owner->address, access.manner.kind != access_kind::read}];
    for_lanes(access.who.lanes, [&](int lane) {
      used.first = std::min(used.first, access.offsets[lane]);
      used.end = std::max(used.end, access.offsets[lane] + access.bytes);
    });
  }

  void fenced(const threads& /*who*/, const memory_manner& manner) override {
    signals_host_ = signals_host_ || manner.reaches_host;
  }

  // The host's side of a flag can't be seen, so after a kernel that may set one, the host may know anything.
  void hand_over(const work& place, const memory& global, host_watch& watch) const {
    if (signals_host_) {
      watch.clear();
      return;
    }
    for (const auto& [key, used] : extents_)
      if (const allocation* owner = global.find(key.first))
        watch.add(place, *owner, used.first, used.end, key.second);
  }

 private:
  struct extent {
    std::uint64_t first = ~std::uint64_t{0};
    std::uint64_t end = 0;
  };

  std::map<std::pair<std::uint64_t, bool>, extent>
      extents_;  // by the allocation's address, and whether it writes
  bool signals_host_ = false;
};

}  // namespace muster::check
