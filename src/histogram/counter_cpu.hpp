#pragma once

#include <cstddef>
#include <cstdint>
#include <span>

#include "histogram/byte_pairs_cpu.hpp"
#include "histogram/slots_cpu.hpp"

namespace muster::detail {

// The private 32-bit tables that each worker counts into before it adds to the output.
struct table_plan {
  // Successive samples go to successive tables, so that equal ones don't wait for each other. Any number of
  // channels divides this.
  static constexpr int most_tables = 12;

  bool by_value = false;  // the tables count raw values, which are binned afterwards; otherwise slots
  int tables = 0;         // table t is for channel t % channels; with none, samples go straight to the output
  std::int64_t size = 0;  // the counters in a table
  bool with_pairs = false;  // a table of byte_pairs follows them

  // `pixels` is how many of a frame's pixels one worker can expect.
  static table_plan of(const histogram_job& job, std::int64_t pixels);

  // One cache line more than needed, so that the same counter of each table is in another cache set.
  static constexpr int counters_per_line = 16;
  static constexpr std::int64_t stride_for(std::int64_t size) { return size + counters_per_line; }
  [[nodiscard]] std::int64_t stride() const { return stride_for(size); }
  [[nodiscard]] std::int64_t counters() const {
    return tables * stride() + (with_pairs ? byte_pairs::table_bytes / 4 : 0);
  }
};

// Counts one worker's pixels.
class pixel_counter {
 public:
  static constexpr int most_pixels = 1 << 12;

  // `shared` says that other workers add to the same frames. The counters may be dirty.
  pixel_counter(const histogram_job& job, const slot_finder& slots, const table_plan& plan, bool shared,
                std::uint32_t* counters);

  // Counts from 1 to most_pixels packed pixels.
  void add(int frame, const std::byte* pixels, int count);

  // Moves what the tables hold to the output.
  void flush();

 private:
  [[nodiscard]] byte_pairs pairs() const;
  void add_equal_pixels(const std::byte* pixel, int count);
  void add_by_slot(const std::byte* samples, int count);
  void add_without_tables(std::span<const std::uint32_t> slots) const;
  void flush_channel(int channel);
  void add_to_output(int channel, std::uint32_t slot, std::uint64_t amount) const;

  const histogram_job& job_;
  const slot_finder& slots_;
  table_plan plan_;
  bool shared_;
  std::uint32_t* counters_;
  int frame_ = 0;
  std::int64_t held_ = 0;  // pixels in the tables
};

}  // namespace muster::detail
