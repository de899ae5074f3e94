#pragma once

#include "check/detectors/history.hpp"
#include "check/detectors/reporter.hpp"

namespace muster::check {

// Does and checks the work that streams do without a kernel. The functions are those of `checker`.
class transfer_engine {
 public:
  transfer_engine(device& machine, history& past, reporter& reports)
      : machine_(machine), past_(past), reports_(reports) {}

  bool check_bounds(const work& place, const region& bytes, bool writes);
  void copy(const work& place, const region& to, const region& from);
  void fill(const work& place, const region& to, std::uint32_t value, int value_bytes);

  // Compares it with earlier work, and remembers it.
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
};

}  // namespace muster::check
