#include "histogram/counter_cpu.hpp"

#include <algorithm>
#include <array>
#include <cstring>
#include <functional>
#include <numeric>
#include <utility>

#include "core/prefetch.hpp"
#include "histogram/word_runs_cpu.hpp"
#include "muster/ballot.hpp"
#include "select/marks_cpu.hpp"

namespace muster::detail {
namespace {

constexpr int most_tables = table_plan::most_tables;
constexpr std::int64_t byte_values = 1 << 8;
constexpr std::int64_t word_values = 1 << 16;

// Spare tables pay only while all of them fit the first-level cache. Past the second limit, 4 MiB for each
// worker, private counters miss the cache as the output does.
constexpr std::int64_t most_cached_counters = 1 << 13;
constexpr std::int64_t most_counters = 1 << 20;

// The slots found at a time. It is a whole number of turns through the tables.
constexpr int chunk_size = 64 * most_tables;

// The tables' addresses are constants here, which leaves a load and an increment for each sample.
void count_bytes(const std::uint8_t* samples, int count, std::uint32_t* counters) {
  constexpr std::int64_t stride = table_plan::stride_for(byte_values);
  for (; count >= most_tables; count -= most_tables, samples += most_tables) {
    prefetch_ahead_of(samples);
    MUSTER_UNROLL
    for (int table = 0; table < most_tables; ++table) ++counters[table * stride + samples[table]];
  }
  for (int table = 0; table < count; ++table) ++counters[table * stride + samples[table]];
}

template <class Index>
void count_indices(const Index* indices, int count, const table_plan& plan, std::uint32_t* counters) {
  std::array<std::uint32_t*, most_tables> tables;
  for (int turn = 0, table = 0; turn < most_tables;
       ++turn, table = table + 1 == plan.tables ? 0 : table + 1) {
    tables[turn] = counters + table * plan.stride();
  }
  for (; count >= most_tables; count -= most_tables, indices += most_tables) {
    MUSTER_UNROLL
    for (int turn = 0; turn < most_tables; ++turn) ++tables[turn][indices[turn]];
  }
  for (int turn = 0; turn < count; ++turn) ++tables[turn][indices[turn]];
}

template <class Bits>
void find_slots_of_values(const slot_finder& finder, std::int64_t first, std::span<std::uint32_t> slots) {
  std::array<Bits, chunk_size> values;
  std::iota(values.begin(), values.begin() + std::ssize(slots), static_cast<Bits>(first));
  finder.find(reinterpret_cast<const std::byte*>(values.data()), slots);
}

}  // namespace

table_plan table_plan::of(const histogram_job& job, std::int64_t pixels) {
  // A table must see more samples than it has counters, or clearing and reading it costs more than it saves.
  constexpr int samples_per_value = 4;
  if (job.sample_size == 1 && pixels >= samples_per_value * byte_values) {
    return {true, most_tables, byte_values, job.channels == 1 && pixels >= byte_pairs::fewest_pixels};
  }

  const std::int64_t slots = job.counts.bins() + extra_slots;
  const bool cheap_slots = job.by_integers && slots * job.channels <= most_cached_counters;
  if (job.sample_size == 2 && !cheap_slots && pixels >= samples_per_value * word_values) {
    return {true, job.channels, word_values};
  }

  if (pixels < slots || slots * job.channels > most_counters) return {};
  const std::int64_t room = std::min(most_cached_counters, pixels * job.channels / samples_per_value);
  int tables = most_tables;
  while (tables > job.channels && (most_tables % tables != 0 || tables * slots > room))
    tables -= job.channels;
  return {false, tables, slots};
}

pixel_counter::pixel_counter(const histogram_job& job, const slot_finder& slots, const table_plan& plan,
                             bool shared, std::uint32_t* counters)
    : job_(job), slots_(slots), plan_(plan), shared_(shared), counters_(counters) {}

void pixel_counter::add(int frame, const std::byte* pixels, int count) {
  if (frame != frame_ || held_ + count > UINT32_MAX) flush();
  frame_ = frame;
  if (held_ == 0) std::fill_n(counters_, plan_.counters(), 0);
  held_ += count;

  // On anything but a flat stretch the comparison stops within a few bytes.
  constexpr int fewest_to_compare = 64;
  const std::size_t pixel_size = job_.pixels.item_size;
  const int samples = count * job_.channels;
  if (count >= fewest_to_compare && std::memcmp(pixels, pixels + pixel_size, (count - 1) * pixel_size) == 0) {
    add_equal_pixels(pixels, count);
  } else if (!plan_.by_value) {
    add_by_slot(pixels, samples);
  } else if (job_.sample_size == 1) {
    const int paired =
        plan_.with_pairs && byte_pairs::suit(pixels, samples) ? pairs().add(pixels, samples) : 0;
    count_bytes(reinterpret_cast<const std::uint8_t*>(pixels) + paired, samples - paired, counters_);
  } else if (job_.channels == 1) {
    count_words(reinterpret_cast<const std::uint16_t*>(pixels), samples, counters_);
  } else {
    count_indices(reinterpret_cast<const std::uint16_t*>(pixels), samples, plan_, counters_);
  }
}

byte_pairs pixel_counter::pairs() const {
  return {reinterpret_cast<std::uint8_t*>(counters_ + plan_.tables * plan_.stride()), counters_};
}

void pixel_counter::add_equal_pixels(const std::byte* pixel, int count) {
  std::array<std::uint32_t, max_channels> indices{};
  if (plan_.by_value) {
    for (int channel = 0; channel < job_.channels; ++channel, pixel += job_.sample_size) {
      indices[channel] =
          job_.sample_size == 1 ? load_bits<std::uint8_t>(pixel) : load_bits<std::uint16_t>(pixel);
    }
  } else {
    slots_.find(pixel, std::span{indices}.first(job_.channels));
  }
  for (int channel = 0; channel < job_.channels; ++channel) {
    if (plan_.tables == 0) {
      add_to_output(channel, indices[channel], count);
    } else {
      counters_[channel * plan_.stride() + indices[channel]] += count;
    }
  }
}

void pixel_counter::add_by_slot(const std::byte* samples, int count) {
  std::array<std::uint32_t, chunk_size> slots;
  for (std::int64_t done = 0; done < count; done += chunk_size) {
    const auto size = static_cast<int>(std::min<std::int64_t>(count - done, chunk_size));
    slots_.find(samples + done * job_.sample_size, std::span{slots}.first(size));
    if (plan_.tables != 0) {
      count_indices(slots.data(), size, plan_, counters_);
    } else {
      add_without_tables(std::span{slots}.first(size));
    }
  }
}

// A run of equal slots is one addition, which spares the threads most of their fights over a busy bin.
void pixel_counter::add_without_tables(std::span<const std::uint32_t> slots) const {
  const std::size_t step = job_.channels;
  for (int channel = 0; channel < job_.channels; ++channel) {
    std::uint64_t run = 0;
    for (std::size_t index = channel; index < slots.size(); index += step) {
      ++run;
      if (index + step >= slots.size() || slots[index + step] != slots[index]) {
        add_to_output(channel, slots[index], std::exchange(run, 0));
      }
    }
  }
}

void pixel_counter::flush() {
  if (std::exchange(held_, 0) == 0 || plan_.tables == 0) return;
  if (plan_.with_pairs) pairs().merge();
  for (int channel = 0; channel < job_.channels; ++channel) flush_channel(channel);
}

void pixel_counter::flush_channel(int channel) {
  std::uint32_t* totals = counters_ + channel * plan_.stride();
  for (int table = channel + job_.channels; table < plan_.tables; table += job_.channels) {
    std::transform(totals, totals + plan_.size, counters_ + table * plan_.stride(), totals, std::plus{});
  }
  std::array<std::uint32_t, chunk_size> room;
  for (std::int64_t first = 0; first < plan_.size; first += chunk_size) {
    const auto slots = std::span{room}.first(std::min<std::int64_t>(plan_.size - first, chunk_size));
    if (!plan_.by_value) {
      std::iota(slots.begin(), slots.end(), static_cast<std::uint32_t>(first));
    } else if (job_.sample_size == 1) {
      find_slots_of_values<std::uint8_t>(slots_, first, slots);
    } else {
      find_slots_of_values<std::uint16_t>(slots_, first, slots);
    }
    // Neighbouring values often share a bin, and then one addition serves them all.
    std::uint64_t amount = 0;
    for (std::size_t index = 0; index < slots.size(); ++index) {
      amount += totals[first + index];
      if (amount != 0 && (index + 1 == slots.size() || slots[index + 1] != slots[index])) {
        add_to_output(channel, slots[index], std::exchange(amount, 0));
      }
    }
  }
}

void pixel_counter::add_to_output(int channel, std::uint32_t slot, std::uint64_t amount) const {
  std::uint64_t& count = job_.counts.row(channel, frame_)[slot];
  if (shared_) {
    add_to_count(count, amount);
  } else {
    count += amount;
  }
}

}  // namespace muster::detail
