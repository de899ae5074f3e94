#include "pixels/value_ranks.hpp"

#include <algorithm>
#include <bit>
#include <functional>
#include <numeric>

namespace muster::cli {
namespace {

constexpr int byte_values = 1 << 8;
constexpr int half_word_values = 1 << 16;
constexpr std::uint32_t first_positive_bin = half_word_values / 2;

// The bins at each end whose floats have every exponent bit set: infinities and NaNs.
constexpr int non_finite_bins = 1 << 7;

// The typical span leaves out one sample in this many at each end.
constexpr std::uint64_t samples_per_outlier = 1000;

struct place {
  std::uint32_t bin = 0;
  std::uint64_t before = 0;  // samples in earlier bins
};

place place_of(const std::vector<std::uint64_t>& counts, std::uint64_t rank) {
  place found;
  while (found.before + counts.at(found.bin) <= rank) found.before += counts[found.bin++];
  return found;
}

bool is_signed(sample_type type) {
  return type != sample_type::uint8 && type != sample_type::uint16 && type != sample_type::uint32;
}

}  // namespace

value_span around(const value_span& middle, double widths, const value_span& all) {
  if (middle.width() == 0) return all;
  return {std::max(all.lowest, middle.lowest - widths * middle.width()),
          std::min(all.highest, middle.highest + widths * middle.width())};
}

// Floats are counted as the signed integers that have their bits. That keeps their order, except that the
// negative ones come reversed.
std::vector<std::uint64_t> value_ranks::count_bit_patterns(int bins,
                                                           const std::optional<value_range>& range) {
  staged_image patterns = image_;
  if (patterns.type == sample_type::float32) patterns.type = sample_type::int32;
  if (counts_.bins() != bins || counts_.channels() != image_.channels) {
    counts_ = bin_counts{context_, bins, image_.channels};
  }
  histogram(context_, patterns.view(), counts_, {.range = range, .mask = mask_});
  std::vector<std::uint64_t> sums(static_cast<std::size_t>(bins));
  for (const bin_totals& channel : counts_.fetch_batch_sync(context_)) {
    std::ranges::transform(sums, channel.counts, sums.begin(), std::plus{});
  }
  return sums;
}

void value_ranks::survey(const staged_image& image, mask_view mask) {
  image_ = image;
  mask_ = mask;
  coarse_ = count_bit_patterns(size_of(image.type) == 1 ? byte_values : half_word_values, std::nullopt);
  if (image.type == sample_type::float32) {
    std::reverse(coarse_.begin(), coarse_.begin() + first_positive_bin);
    std::fill_n(coarse_.begin(), non_finite_bins, 0);
    std::fill_n(coarse_.rbegin(), non_finite_bins, 0);
  }
  count_ = std::reduce(coarse_.begin(), coarse_.end());
}

value_ranks::ranked_value value_ranks::at(std::uint64_t rank) {
  const place found = place_of(coarse_, rank);
  if (size_of(image_.type) < static_cast<int>(sizeof(std::uint32_t))) {
    const std::size_t zero_bin = is_signed(image_.type) ? coarse_.size() / 2 : 0;
    return {found.bin - static_cast<double>(zero_bin), found.before};
  }
  const ranked_value inner = inside_bin(found.bin, rank - found.before);
  return {inner.value, found.before + inner.smaller};
}

value_ranks::ranked_value value_ranks::inside_bin(std::uint32_t bin, std::uint64_t rank) {
  const bool is_float = image_.type == sample_type::float32;
  const bool reversed = is_float && bin < first_positive_bin;
  const double pattern_bin = reversed ? first_positive_bin - 1 - bin : bin;
  const double first = (pattern_bin - (is_signed(image_.type) ? first_positive_bin : 0)) * half_word_values;

  std::vector<std::uint64_t> fine =
      count_bit_patterns(half_word_values, value_range{first, first + half_word_values});
  if (reversed) std::ranges::reverse(fine);
  const place found = place_of(fine, rank);
  const double pattern = first + (reversed ? half_word_values - 1 - found.bin : found.bin);
  if (!is_float) return {pattern, found.before};
  // Adding zero turns -0 into 0.
  return {std::bit_cast<float>(static_cast<std::int32_t>(pattern)) + 0.0, found.before};
}

int value_ranks::distinct_values() const {
  return static_cast<int>(std::ssize(coarse_) - std::ranges::count(coarse_, 0));
}

value_span value_ranks::full_span() {
  if (count_ == 0) return {};
  return {at(0).value, at(count_ - 1).value};
}

value_span value_ranks::typical_span() {
  if (count_ == 0) return {};
  const std::uint64_t outliers = count_ / samples_per_outlier;
  const value_span typical{at(outliers).value, at(count_ - 1 - outliers).value};
  return typical.width() > 0 ? typical : full_span();
}

}  // namespace muster::cli
