#pragma once

#include <cstdint>
#include <deque>

#include "check/detectors/work.hpp"

namespace muster::check {

// The host's own code runs unobserved. So the pinned and managed pages that unfinished work is using are
// protected, and touching one raises a signal.
class host_watch {
 public:
  // The work reads or writes the bytes from `first` to `end`, or some of them.
  void add(const work& place, const allocation& owner, std::uint64_t first, std::uint64_t end, bool writes);

  [[nodiscard]] bool empty() const { return ranges_.empty(); }

  // Protects what isn't over by the host's clock. No work may run until it is lifted.
  void impose(const vector_clock& host);
  void lift();
  static void lift_page(std::uint64_t address);

  void drop(const allocation& freed);
  void clear() { ranges_.clear(); }

 private:
  struct range {
    const allocation* owner;
    std::uint64_t first;  // these are the addresses of whole pages
    std::uint64_t end;
    bool writes;
    std::uint32_t chain;
    std::uint32_t step;
  };

  std::deque<range> ranges_;
  bool is_imposed_ = false;
};

}  // namespace muster::check
