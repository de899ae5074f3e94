#pragma once

#include <span>

#include "check/detectors/ordering.hpp"
#include "check/detectors/reporter.hpp"

namespace muster::check {

// A thread's latest volatile reads, which tell an increment from a blind write.
struct recent_reads {
  struct entry {
    const void* memory = nullptr;
    std::uint64_t offset = 0;
    std::uint32_t block = 0;
    std::uint32_t time = 0;
  };
  std::array<entry, 4> entries;
  unsigned next = 0;
};

record_kind kind_of(const memory_manner& manner, bool writes);

// One access by a warp, compared with the shadow lane by lane and then added to it. Records are passed by
// value throughout, which keeps them in registers.
class access_check {
 public:
  access_check(const memory_access& access, const memory_manner& manner, block_order& order, history& past,
               reporter& reports);

  // plain_accesses.cpp
  void read(shadow& cells);
  void write(shadow& cells);
  void blame_last_write(shadow& cells);  // for changing the source of a copy in flight

  // strong_accesses.cpp: atomic and volatile ones
  void synchronise(shadow& cells, std::span<recent_reads> volatile_reads);

 private:
  template <bool Descending, class Visit>
  [[gnu::always_inline]] void for_each_cell(shadow& cells, lane_mask lanes, Visit visit) const {
    const std::uint32_t bytes = access_.bytes;
    const record stamp = stamp_;
    shadow_page* page = nullptr;
    std::uint64_t page_number = ~std::uint64_t{0};
    unsigned shift = 0;
    while (lanes != 0) {
      const int lane = Descending ? warp_size - 1 - std::countl_zero(lanes) : first_lane(lanes);
      lanes = Descending ? lanes ^ lane_bit(lane) : lanes & (lanes - 1);
      const std::uint64_t offset = access_.offsets[lane];
      if (offset / shadow_page::bytes != page_number) [[unlikely]] {
        page_number = offset / shadow_page::bytes;
        page = &cells.page_at(offset);
        if (bytes >> page->cell_shift() == 0) page->split(std::countr_zero(bytes));
        shift = page->cell_shift();
      }
      const record now{stamp.block, stamp.time_and_kind, stamp.site_and_thread + lane};
      std::size_t cell = offset % shadow_page::bytes >> shift;
      const std::size_t end = cell + (bytes >> shift);
      do visit(*page, cell, now);
      while (++cell != end);
    }
  }

  template <class Visit>
  [[gnu::always_inline]] void for_each_cell_in_order(shadow& cells, Visit visit) const {
    if (access_.descending)
      for_each_cell<true>(cells, access_.who.lanes, visit);
    else
      for_each_cell<false>(cells, access_.who.lanes, visit);
  }

  [[gnu::always_inline]] void check_write(const viewpoint& view, record earlier, record now) {
    const bool is_flying = earlier.kind() == record_kind::in_flight && earlier.block == now.block;
    if (!view.knows(earlier, now) || is_flying) [[unlikely]]
      conflict_with_write(earlier, now);
  }

  [[gnu::always_inline]] void check_reads(const viewpoint& view, const shadow& cells, shadow_page& page,
                                          std::size_t cell, record now) {
    cells.for_each_read(page, cell, [&](record earlier) {
      if (!view.knows(earlier, now)) [[unlikely]]
        conflict(rule::race, earlier, now);
    });
    if (page.more_reads != nullptr) page.more_reads[cell] = 0;  // so that no list is walked twice
  }

  [[nodiscard]] viewpoint view() const {
    return order_.view_from(access_.who.warp, access_.owner == nullptr, is_uncached_);
  }
  [[nodiscard]] bool has_changed_memory(record now) const {
    return has_lane(access_.changed, now.thread() % warp_size);
  }
  [[nodiscard]] lane_mask telling_readers() const;
  [[nodiscard]] bool is_toolkits_own_business(rule broken, record earlier, record now) const;
  void conflict_with_write(record earlier, record now);
  void conflict(rule broken, record earlier, record now);

  void check_strong_writes(const strong_cell& cell, record now);
  void overwrite(strong_cell& cell, record now);
  void check_among_strong(const viewpoint& view, const strong_cell& cell, record now, bool writes);
  void observe(const viewpoint& view, strong_cell& cell, record now, bool writes);
  void count(shadow& cells);
  void remember_write(const viewpoint& view, strong_cell& cell, record now);
  void write_strongly(const viewpoint& view, strong_cell& cell, record now);
  record_kind volatile_kind(recent_reads& recent, record now, bool writes) const;
  [[nodiscard]] bool has_observed(const strong_cell& cell, int which, record now, bool and_fenced) const;
  [[nodiscard]] bool may_lose_write(const strong_cell& cell, int which, record now) const;

  const memory_access& access_;
  memory_manner manner_;
  block_order& order_;
  history& past_;
  reporter& reports_;
  record stamp_;  // of lane 0
  bool is_uncached_;
  record_pair last_conflict_;
};

}  // namespace muster::check
