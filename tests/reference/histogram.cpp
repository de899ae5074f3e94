#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <unordered_map>

#include "reference/reference.hpp"

namespace muster::tests::reference {
namespace {

// A sum of multiples of doubles, as one fixed-point number wide enough for them all.
class wide_number {
 public:
  // `factor` is at most 2²⁸ in size.
  void add(double value, std::int64_t factor) {
    int exponent = 0;
    auto mantissa = static_cast<std::int64_t>(std::ldexp(std::frexp(value, &exponent), mantissa_bits));
    const int bit = exponent - lowest_exponent;
    auto place = static_cast<std::size_t>(bit / digit_bits);
    first_ = std::min(first_, place);
    for (; mantissa != 0; mantissa /= base, ++place) {
      digits_.at(place) += mantissa % base * factor * (std::int64_t{1} << (bit % digit_bits));
    }
    end_ = std::max(end_, place);
  }

  [[nodiscard]] bool is_negative() const {
    // Shifting rounds down, which leaves every digit non-negative and the sign in the last carry.
    std::int64_t carry = 0;
    for (std::size_t place = first_; place < end_; ++place) carry = (digits_.at(place) + carry) >> digit_bits;
    return carry < 0;
  }

 private:
  using limits = std::numeric_limits<double>;
  static constexpr int mantissa_bits = limits::digits;
  static constexpr int lowest_exponent = limits::min_exponent - mantissa_bits;
  static constexpr int digit_bits = 16;
  static constexpr std::int64_t base = std::int64_t{1} << digit_bits;
  static constexpr std::size_t digit_count =
      (limits::max_exponent - lowest_exponent + mantissa_bits) / digit_bits + 2;

  std::array<std::int64_t, digit_count> digits_{};
  std::size_t first_ = digit_count;
  std::size_t end_ = 0;
};

// Whether (value − low) × bins < edge × (high − low).
bool is_before_edge(double value, int edge, int bins, double low, double high) {
  wide_number difference;
  difference.add(value, bins);
  difference.add(low, edge - bins);
  difference.add(high, -edge);
  return difference.is_negative();
}

int even_bin(double value, int bins, double low, double high) {
  if (value < low) return -1;
  if (value >= high) return bins;
  // Rounded arithmetic only says where to start looking.
  int bin = static_cast<int>((value - low) / (high - low) * bins);
  while (is_before_edge(value, bin, bins, low, high)) --bin;
  while (!is_before_edge(value, bin + 1, bins, low, high)) ++bin;
  return bin;
}

template <class BinOf>
bin_totals count_values(const std::vector<double>& values, std::size_t bins, const BinOf& bin_of) {
  bin_totals totals{.counts = std::vector<std::uint64_t>(bins)};
  std::unordered_map<double, std::uint64_t> occurrences;
  for (const double value : values) ++(std::isnan(value) ? totals.nan : occurrences[value]);
  for (const auto& [value, count] : occurrences) add_votes(totals, bin_of(value), count);
  return totals;
}

}  // namespace

void add_votes(bin_totals& totals, std::int64_t bin, std::uint64_t weight) {
  if (bin < 0) {
    totals.below += weight;
  } else if (bin >= std::ssize(totals.counts)) {
    totals.above += weight;
  } else {
    totals.counts[static_cast<std::size_t>(bin)] += weight;
  }
}

bin_totals even_histogram(const std::vector<double>& values, int bins, double low, double high) {
  return count_values(values, static_cast<std::size_t>(bins),
                      [&](double value) { return even_bin(value, bins, low, high); });
}

bin_totals uneven_histogram(const std::vector<double>& values, const std::vector<double>& edges) {
  return count_values(values, edges.size() - 1, [&](double value) {
    return std::ranges::upper_bound(edges, value) - edges.begin() - 1;
  });
}

}  // namespace muster::tests::reference
