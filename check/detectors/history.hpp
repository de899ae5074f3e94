#pragma once

// What has been done to global memory that some work yet to come may not be ordered after.

#include <cstdint>
#include <deque>
#include <map>
#include <unordered_map>
#include <vector>

#include "check/detectors/shadow.hpp"
#include "check/detectors/work.hpp"

namespace muster::check {

inline bool is_over(const work& earlier, const vector_clock& by) {
  return by.at(earlier.chain) >= earlier.step;
}

struct past_launch {
  work place;
  launch config;
  std::uint32_t first_block = 0;     // the serial number of its block 0
  std::size_t ordered_launches = 0;  // all before this index were over before it started

  mutable bool lets_next_start = false;  // learnt as it runs

  [[nodiscard]] bool has_block(std::uint32_t serial) const {
    return serial - first_block < volume(config.grid);
  }
  [[nodiscard]] const vector_clock& started_after() const {
    return place.early_after ? *place.early_after : place.after;
  }
};

enum class transfer_kind { read, write, allocation, release };

// A copy, a fill, or a stream's making or freeing of an allocation.
struct transfer {
  work place;
  region bytes;  // as offsets
  transfer_kind kind = transfer_kind::read;
  bool is_hosts = false;  // one of its own loads or stores

  [[nodiscard]] bool touches(std::uint64_t first, std::uint64_t count) const;
};

struct allocation_history {
  shadow cells;
  std::map<std::uint32_t, std::deque<transfer>> transfers;  // by chain, in order; none is empty

  // The transfers that one launch is not ordered after, while the list stays as it is.
  const past_launch* sifted_for = nullptr;
  std::vector<const transfer*> unordered;

  void add(transfer made);

  template <class Visit>
  void for_each_not_over(const vector_clock& by, Visit visit) const {
    for (const auto& [chain, list] : transfers) {
      const std::uint32_t last_over = by.at(chain);
      for (auto each = list.rbegin(); each != list.rend() && each->place.step > last_over; ++each)
        visit(*each);
    }
  }
};

class history {
 public:
  // Null if the serial numbers have run out. The launch stays until it has ended and is forgotten.
  const past_launch* begin_launch(work place, launch config);
  void end_launch() { --running_; }

  [[nodiscard]] const past_launch& launch_of(std::uint32_t serial) const;

  // Blocks with lower serial numbers than this are over by a clock, or before a launch starts.
  [[nodiscard]] std::uint32_t first_unordered_block(const vector_clock& by) const;
  [[nodiscard]] bool has_block(std::uint32_t serial) const { return serial < next_block_; }

  allocation_history& of(const allocation& owner) { return allocations_[&owner]; }
  void drop(const allocation& owner) { allocations_.erase(&owner); }

  std::uint64_t new_cell_key() { return next_cell_key_ += 2; }

  void forget(const vector_clock& over);

 private:
  [[nodiscard]] std::size_t ordered_launches(const vector_clock& by) const;

  std::deque<past_launch> launches_;
  std::unordered_map<const allocation*, allocation_history> allocations_;
  std::uint32_t next_block_ = 1;
  std::uint64_t next_cell_key_ = std::uint64_t{1} << 63;  // above every thread's key
  int running_ = 0;
};

}  // namespace muster::check
