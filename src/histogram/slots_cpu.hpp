#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "histogram/histogram_paths.hpp"

namespace muster::detail {

// Finds samples' slots, by whichever means suits the edges and the amount of work.
class slot_finder {
 public:
  // The entries of the table of edges that is worth making for this many lookups, which may be none.
  static std::int64_t table_size(const histogram_job& job, std::int64_t lookups);

  // Fills the table.
  slot_finder(const call& call, const histogram_job& job, std::span<std::int64_t> table);

  // Fills `slots` from as many packed samples.
  void find(const std::byte* samples, std::span<std::uint32_t> slots) const;

 private:
  template <class Bits>
  void find_as(const std::byte* samples, std::span<std::uint32_t> slots) const;

  const histogram_job& job_;
  table_binner by_table_;
};

}  // namespace muster::detail
