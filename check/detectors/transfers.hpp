#pragma once

#include "check/detectors/history.hpp"
#include "check/detectors/host_watch.hpp"
#include "check/detectors/reporter.hpp"

namespace muster::check {

// Does and checks the work that streams do without a kernel. The functions are those of `checker`.
class transfer_engine {
 public:
  transfer_engine(device& machine, history& past, reporter& reports, host_watch& watch)
      : machine_(machine), past_(past), reports_(reports), watch_(watch) {}

  bool check_bounds(const work& place, const region& bytes, bool writes);
  void copy(const work& place, const region& to, const region& from);
  void fill(const work& place, const region& to, std::uint32_t value, int value_bytes);

  // Each compares it with earlier work, and the second remembers it too.
  void compare(const transfer& now, const allocation& owner);
  void note(const work& place, const allocation& owner, region bytes, transfer_kind kind);

 private:
  // An allocation's bytes, or else the host's own.
  struct side {
    allocation* owner = nullptr;
    storage host;
    std::uint64_t offset = 0;

    storage& contents() { return owner != nullptr ? owner->contents : host; }
  };

  side open(const work& place, const region& bytes, transfer_kind kind);
  void check_kernels(const transfer& now, const allocation& owner, shadow& cells);
  void check_initialised(const work& place, const storage& contents, std::uint64_t offset,
                         std::uint64_t bytes);

  device& machine_;
  history& past_;
  reporter& reports_;
  host_watch& watch_;
};

}  // namespace muster::check
