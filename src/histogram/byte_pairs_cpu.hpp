#pragma once

// A core stores to about one cache line a cycle, which bounds a table of single bytes. A table of pairs takes
// half the stores. Its counters are bytes, so that most of it fits the first-level cache.

#include <array>
#include <cstdint>

#include "core/prefetch.hpp"
#include "muster/detail/config.hpp"
#include "select/marks_cpu.hpp"

namespace muster::detail {

class byte_pairs {
 public:
  static constexpr std::int64_t values = 256;
  static constexpr std::int64_t table_bytes = values * values;

  // With fewer, clearing and reading the table costs more than it saves.
  static constexpr std::int64_t fewest_pixels = 4 * table_bytes;

  // `table` starts as zeros. What it can't hold goes to `singles`, a counter for each value.
  byte_pairs(std::uint8_t* table, std::uint32_t* singles) : table_(table), singles_(singles) {}

  // Equal pairs in a row wait for each other, so a smooth stretch is better spread over several tables.
  static bool suit(const std::byte* samples, int count) {
    constexpr int probes = 16;
    const int step = count / probes;
    if (step < 4) return false;
    int repeats = 0;
    for (int probe = 0; probe < probes; ++probe, samples += step) {
      repeats += load_bits<std::uint16_t>(samples) == load_bits<std::uint16_t>(samples + 2) ? 1 : 0;
    }
    return repeats < probes / 4;
  }

  // Counts all but the last few samples, and returns how many that was.
  [[nodiscard]] int add(const std::byte* samples, int count) const {
    constexpr int group = 32;
    std::uint8_t* const table =
        table_;  // a store of a byte could change the member, for all the compiler knows
    const int whole = count - count % group;
    for (const std::byte* end = samples + whole; samples != end; samples += group) {
      prefetch_ahead_of(samples);
      MUSTER_UNROLL
      for (int offset = 0; offset < group; offset += 2) {
        const std::size_t pair = load_bits<std::uint16_t>(samples + offset);
        if (++table[pair] == 0) [[unlikely]] {
          singles_[pair / values] += values;
          singles_[pair % values] += values;
        }
      }
    }
    return whole;
  }

  // Adds the table to `singles`.
  void merge() const {
    std::array<std::uint16_t, values> columns{};
    for (std::int64_t row = 0; row < values; ++row) {
      std::uint16_t sum = 0;
      for (std::int64_t column = 0; column < values; ++column) {
        sum += table_[row * values + column];
        columns[column] += table_[row * values + column];
      }
      singles_[row] += sum;
    }
    for (std::int64_t column = 0; column < values; ++column) singles_[column] += columns[column];
  }

 private:
  std::uint8_t* table_;
  std::uint32_t* singles_;
};

}  // namespace muster::detail
