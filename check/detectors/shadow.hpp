#pragma once

// What the race detector remembers of each piece of memory.

#include <array>
#include <cstdint>
#include <memory>
#include <vector>

#include "check/detectors/vector_clock.hpp"
#include "check/machine/device.hpp"

namespace muster::check {

enum class record_kind : std::uint8_t {
  read,
  write,
  in_flight,  // an asynchronous copy's write, which comes before nothing until it is waited for
  volatile_read,
  volatile_write,
  volatile_update,  // a write by a thread that had just read the same place
  device_read,      // the rest are atomic, with these scopes
  device_write,
  block_read,
  block_write,
};

inline constexpr int time_bits = 28;

// One access. It stands alone, so nothing is kept for a thread or a block once it has ended.
struct record {
  std::uint32_t block = 0;  // a serial number that runs on from launch to launch; 0 for no access
  std::uint32_t time_and_kind = 0;
  std::uint32_t site_and_thread = 0;

  static constexpr int kind_bits = 32 - time_bits;
  static constexpr int thread_bits = 32 - site_bits;

  static record of(std::uint32_t block, std::uint32_t time, record_kind kind, site_id place, int thread) {
    return {block, time << kind_bits | static_cast<std::uint32_t>(kind), place << thread_bits | thread};
  }

  [[nodiscard]] std::uint32_t time() const { return time_and_kind >> kind_bits; }
  [[nodiscard]] record_kind kind() const {
    return static_cast<record_kind>(time_and_kind & low_bits(kind_bits));
  }
  [[nodiscard]] site_id place() const { return site_and_thread >> thread_bits; }
  [[nodiscard]] int thread() const { return static_cast<int>(site_and_thread & low_bits(thread_bits)); }

  [[nodiscard]] bool is_in_warp_of(record other) const { return (thread() ^ other.thread()) < warp_size; }
  [[nodiscard]] record as(record_kind other) const { return of(block, time(), other, place(), thread()); }

  bool operator==(const record&) const = default;
};

// Two accesses stand for all of a kind that are unordered with each other. They are the two that are furthest
// apart among launches, blocks, warps and lanes, so whatever barriers order after both comes after the rest
// too.
using record_pair = std::array<record, 2>;

// Atomic and volatile accesses.
struct strong_cell {
  record_pair reads;
  record_pair writes;
  std::array<std::uint32_t, 2> write_versions{};
  record last_change;
  std::uint32_t version = 0;        // counts the writes
  std::uint32_t first_version = 0;  // of the present release sequence
  std::uint64_t key = 0;            // under which a clock says what version a thread has seen
  vector_clock released;            // to the whole device
};

// Its cells are as large as its smallest access so far, and each kind of them is made when first needed. So
// an image that is only read, or only written, pays for just that.
class shadow_page {
 public:
  static constexpr std::uint64_t bytes = 1024;

  [[nodiscard]] unsigned cell_shift() const { return cell_shift_; }
  [[nodiscard]] std::size_t cells() const { return bytes >> cell_shift_; }
  [[nodiscard]] std::size_t cell_at(std::uint64_t offset) const { return offset % bytes >> cell_shift_; }
  void split(unsigned shift);

  template <class Cell>
  using plane = std::unique_ptr<Cell[]>;

  template <class Cell>
  Cell* ensure(plane<Cell>& kind) const {
    if (kind == nullptr) [[unlikely]]
      kind = std::make_unique<Cell[]>(cells());
    return kind.get();
  }

  plane<record> writes;
  plane<record> reads;
  plane<record> second_reads;       // these two make a record_pair
  plane<std::uint16_t> more_reads;  // where each cell's list starts
  plane<strong_cell> strong;

 private:
  unsigned cell_shift_ = 4;
};

class shadow {
 public:
  shadow_page& page_at(std::uint64_t offset) {
    shadow_page* found = find(offset);
    return found != nullptr ? *found : add(offset);
  }

  [[nodiscard]] shadow_page* find(std::uint64_t offset) {
    const std::uint64_t volume = offset / volume_bytes;
    const std::uint64_t page = offset % volume_bytes / shadow_page::bytes;
    return volume < volumes_.size() && page < volumes_[volume].size() ? &volumes_[volume][page] : nullptr;
  }

  [[nodiscard]] bool empty() const { return volumes_.empty(); }

  // A pair of reads isn't enough if flags, events or masks order some readers and not others. So the first
  // reads that a pair has no room for are kept too, which is all of them in a small test.
  [[nodiscard]] bool keeps_more_reads() const { return more_reads_.size() < most_more_reads; }
  void keep_read(shadow_page& page, std::size_t cell, record read);

  template <class Visit>
  void for_each_read(const shadow_page& page, std::size_t cell, Visit visit) const {
    if (page.reads == nullptr) return;
    visit(page.reads[cell]);
    if (page.second_reads == nullptr) return;
    visit(page.second_reads[cell]);
    if (page.more_reads == nullptr) return;
    for (std::uint16_t link = page.more_reads[cell]; link != 0; link = more_reads_[link - 1].next)
      visit(more_reads_[link - 1].read);
  }

 private:
  static constexpr std::uint64_t volume_bytes = shadow_page::bytes << 10;

  static constexpr std::size_t most_more_reads = 16384;

  struct listed_read {
    record read;
    std::uint16_t next;  // 1 more than its index, or 0
  };

  shadow_page& add(std::uint64_t offset);

  std::vector<std::vector<shadow_page>> volumes_;
  std::vector<listed_read> more_reads_;
};

}  // namespace muster::check
