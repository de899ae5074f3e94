#include "histogram/slots_cpu.hpp"

#include <algorithm>
#include <cmath>

#include "select/marks_cpu.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "histogram/slots_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

// The binner has no branches, so the compiler vectorises this for each target.
template <class Bits>
void bin_each(const integer_binner binner, const std::byte* HWY_RESTRICT samples,
              std::span<std::uint32_t> slots) {
  for (std::size_t index = 0; index < slots.size(); ++index) {
    slots[index] = binner.slot<Bits>(load_bits<Bits>(samples + index * sizeof(Bits)));
  }
}

void bin_integers(const integer_binner& binner, int sample_size, const std::byte* samples,
                  std::span<std::uint32_t> slots) {
  if (sample_size == sizeof(std::uint8_t)) {
    bin_each<std::uint8_t>(binner, samples, slots);
  } else if (sample_size == sizeof(std::uint16_t)) {
    bin_each<std::uint16_t>(binner, samples, slots);
  } else {
    bin_each<std::uint32_t>(binner, samples, slots);
  }
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {
namespace {

// 8 MiB. A larger table would miss the cache more than it saved.
constexpr int max_table_bins = 1 << 20;
constexpr std::int64_t edges_per_task = 1 << 12;

// The even bin of a value that is within the range.
int even_bin(const edge_rule& edges, double value) {
  // Four roundings, of a result of at most max_bins, err by less than this.
  constexpr double slack = 0x1p-20;
  const double estimate = (value - edges.low) / (edges.high - edges.low) * edges.bins;
  const auto bin = static_cast<int>(estimate + slack);
  return estimate - slack < bin && edges.is_before(value, bin) ? bin - 1 : bin;
}

std::uint32_t slot_without_table(const edge_rule& edges, std::uint32_t bits) {
  const double value = edges.keys.value(edges.keys.key(bits));
  const double* given = edges.given;
  if (std::isnan(value)) return edges.bins + bin_counts_view::nan_word;
  if (value < (given != nullptr ? given[0] : edges.low)) return edges.bins + bin_counts_view::below_word;
  if (value >= (given != nullptr ? given[edges.bins] : edges.high))
    return edges.bins + bin_counts_view::above_word;
  if (given == nullptr) return even_bin(edges, value);
  return static_cast<std::uint32_t>(std::upper_bound(given, given + edges.bins, value) - given - 1);
}

}  // namespace

HWY_EXPORT(bin_integers);

std::int64_t slot_finder::table_size(const histogram_job& job, std::int64_t lookups) {
  const int bins = job.edges.bins;
  return job.by_integers || bins > max_table_bins || bins >= lookups ? 0 : bins + 1;
}

slot_finder::slot_finder(const call& call, const histogram_job& job, std::span<std::int64_t> table)
    : job_(job), by_table_(job.by_table) {
  by_table_.first_keys = table.empty() ? nullptr : table.data();
  call.parallel_for(divide_up(std::ssize(table), edges_per_task), [&](std::int64_t task) {
    const auto end = std::min<std::int64_t>((task + 1) * edges_per_task, std::ssize(table));
    for (std::int64_t edge = task * edges_per_task; edge < end; ++edge) {
      table[edge] = job.edges.first_key(static_cast<int>(edge));
    }
  });
}

template <class Bits>
void slot_finder::find_as(const std::byte* samples, std::span<std::uint32_t> slots) const {
  const table_binner binner = by_table_;
  for (std::uint32_t& slot : slots) {
    const Bits bits = load_bits<Bits>(samples);
    slot = binner.first_keys != nullptr ? binner.slot<Bits>(bits) : slot_without_table(job_.edges, bits);
    samples += sizeof(Bits);
  }
}

void slot_finder::find(const std::byte* samples, std::span<std::uint32_t> slots) const {
  if (job_.by_integers) {
    HWY_DYNAMIC_DISPATCH(bin_integers)(*job_.by_integers, job_.sample_size, samples, slots);
  } else if (job_.sample_size == sizeof(std::uint8_t)) {
    find_as<std::uint8_t>(samples, slots);
  } else if (job_.sample_size == sizeof(std::uint16_t)) {
    find_as<std::uint16_t>(samples, slots);
  } else {
    find_as<std::uint32_t>(samples, slots);
  }
}

}  // namespace muster::detail
#endif
