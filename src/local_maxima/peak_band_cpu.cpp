#include "local_maxima/peak_band_cpu.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <limits>

#include "core/prefetch.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "local_maxima/peak_band_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/lane_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

// Key is the signed type of the samples' size. Its top bit is flipped, since SIMD compares signed numbers.
template <class Key>
class band_search {
 public:
  band_search(const peak_job& job, const peak_band& band, std::byte* workspace, std::uint64_t* marks)
      : job_(job),
        band_(band),
        layout_(job),
        keys_(reinterpret_cast<Key*>(workspace)),
        spans_(keys_ + layout_.row_keys),
        outside_(spans_ + layout_.row_keys),
        ring_(outside_ + layout_.row_keys),
        marks_(marks) {}

  [[nodiscard]] std::int64_t run() const {
    std::fill(keys_, ring_, lowest);
    std::int64_t found = 0;
    int next_row = std::max(band_.first_row - job_.radius, 0);
    for (int y = band_.first_row; y < band_.end_row; ++y) {
      for (; next_row <= std::min(y + job_.radius, job_.scores.height() - 1); ++next_row) {
        load_keys(next_row);
        search_row(next_row);
      }
      found += search_columns(y);
    }
    return found;
  }

 private:
  using tag = word_tag<Key>;
  using vector = hn::Vec<tag>;
  static constexpr Key lowest = std::numeric_limits<Key>::min();
  static constexpr int word_bits = peak_workspace::word_bits;

  // Rows above and below that are taken between two looks at whether any candidate is left.
  static constexpr int rows_between_looks = 4;

  static HWY_INLINE int lanes() { return static_cast<int>(hn::Lanes(tag{})); }
  static HWY_INLINE vector load(const Key* keys) { return hn::LoadU(tag{}, keys); }

  static HWY_INLINE hn::Mask<tag> passes(vector own, vector rival, bool may_tie) {
    return may_tie ? hn::Not(hn::Gt(rival, own)) : hn::Gt(own, rival);
  }

  static HWY_INLINE vector keys_of(vector bits, const sample_keys& keys) {
    if constexpr (sizeof(Key) == sizeof(float)) {
      if (keys.is_float) {
        constexpr Key infinity = 0x7F80'0000;
        const vector magnitude = hn::And(bits, hn::Set(tag{}, ~lowest));
        const auto is_negative = hn::Lt(bits, hn::Zero(tag{}));
        const auto is_reversed = hn::And(is_negative, hn::Gt(magnitude, hn::Zero(tag{})));
        return hn::IfThenElse(hn::Gt(magnitude, hn::Set(tag{}, infinity)), hn::Set(tag{}, lowest),
                              hn::IfThenElse(is_reversed, hn::Not(magnitude), magnitude));
      }
    }
    return hn::Xor(bits, hn::Set(tag{}, static_cast<Key>(keys.sign_bit ^ lowest)));
  }

  [[nodiscard]] Key* maxima_of(int y) const {
    if (y < 0 || y >= job_.scores.height()) return outside_;
    return ring_ + std::int64_t{y % layout_.ring_rows} * layout_.row_words * word_bits;
  }

  [[nodiscard]] std::uint64_t* marks_of(int y) const { return marks_ + std::int64_t{y} * layout_.row_words; }

  void load_keys(int y) const {
    const auto* samples = reinterpret_cast<const Key*>(job_.scores.samples.row(y, band_.frame));
    const sample_keys kind = job_.scores.keys;
    const int width = job_.scores.width();
    Key* keys = keys_ + job_.radius;
    int x = 0;
    for (; x + lanes() <= width; x += lanes()) {
      prefetch_ahead_of(samples + x);
      hn::StoreU(keys_of(load(samples + x), kind), tag{}, keys + x);
    }
    if (x >= width) return;
    std::memcpy(keys + x, samples + x, (width - x) * sizeof(Key));
    hn::StoreU(keys_of(load(keys + x), kind), tag{}, keys + x);
    hn::StoreU(hn::Set(tag{}, lowest), tag{}, keys + width);
  }

  // The maximum of the `span` keys from each on, by doubling.
  [[nodiscard]] const Key* maxima_of_spans(int span) const {
    const int length = layout_.row_words * word_bits + 2 * job_.radius;
    const Key* halves = keys_;
    Key* const spans = spans_;
    for (int half = 1; half < span; half *= 2, halves = spans) {
      for (int x = 0; x < length; x += lanes())
        hn::StoreU(hn::Max(load(halves + x), load(halves + x + half)), tag{}, spans + x);
    }
    return halves;
  }

  // Puts each window's maximum along the row in the ring, and marks the row's own peaks if it is in the band.
  void search_row(int y) const {
    const int radius = job_.radius;
    const auto span = static_cast<int>(std::bit_floor(static_cast<unsigned>(radius)));
    const Key* const keys = keys_ + radius;
    const Key* const spans = maxima_of_spans(span) + radius;
    const auto lowest_peak = static_cast<Key>(job_.lowest_key ^ lowest);
    const bool may_tie_before = job_.may_tie_before;
    const bool may_tie_after = job_.may_tie_after;
    const bool in_band = y >= band_.first_row && y < band_.end_row;
    const int words = layout_.row_words;
    Key* const maxima = maxima_of(y);
    std::uint64_t* const marks = marks_of(y);

    // Two spans that overlap cover each side.
    const auto side_from = [=](const Key* first) HWY_ATTR {
      return span == radius ? load(first) : hn::Max(load(first), load(first + radius - span));
    };
    for (int word = 0; word < words; ++word) {
      std::uint64_t bits = 0;
      for (int lane = 0; lane < word_bits; lane += lanes()) {
        const int x = word * word_bits + lane;
        const vector own = load(keys + x);
        const vector left = side_from(spans + x - radius);
        const vector right = side_from(spans + x + 1);
        hn::StoreU(hn::Max(own, hn::Max(left, right)), tag{}, maxima + x);
        const auto is_peak = hn::And(passes(own, left, may_tie_before), passes(own, right, may_tie_after));
        bits |= lane_bits(tag{}, hn::AndNot(hn::Gt(hn::Set(tag{}, lowest_peak), own), is_peak)) << lane;
      }
      if (in_band) marks[word] = bits;
    }
    if (!in_band) return;
    marks[words - 1] &= ~std::uint64_t{0} >> (words * word_bits - job_.scores.width());
    if (y == 0 && may_tie_after && keys[0] == maxima[0] && keys[0] >= lowest_peak) marks[0] |= 1;
  }

  // Unmarks the row's peaks that lose to a row above or below, or that the mask leaves out. Counts the rest.
  [[nodiscard]] std::int64_t search_columns(int y) const {
    const int radius = job_.radius;
    std::array<const Key*, max_peak_radius> above;
    std::array<const Key*, max_peak_radius> below;
    for (int step = 0; step < radius; ++step) {
      above[step] = maxima_of(y - 1 - step);
      below[step] = maxima_of(y + 1 + step);
    }
    const Key* const own = maxima_of(y);  // a row's peak is its own maximum
    const bool may_tie_before = job_.may_tie_before || y == 0;
    const bool may_tie_after = job_.may_tie_after;
    const auto passing = [&](int x, int first_step, int end_step) HWY_ATTR {
      vector before = load(above[first_step] + x);
      vector after = load(below[first_step] + x);
      for (int step = first_step + 1; step < end_step; ++step) {
        before = hn::Max(before, load(above[step] + x));
        after = hn::Max(after, load(below[step] + x));
      }
      const vector keys = load(own + x);
      return lane_bits(tag{},
                       hn::And(passes(keys, before, may_tie_before), passes(keys, after, may_tie_after)));
    };

    std::uint64_t* const marks = marks_of(y);
    std::int64_t found = 0;
    for (int word = 0; word < layout_.row_words; ++word) {
      std::uint64_t bits = marks[word];
      for (int step = 0; step < radius && bits != 0; step += rows_between_looks) {
        std::uint64_t passed = 0;
        for (int lane = 0; lane < word_bits; lane += lanes())
          passed |= passing(word * word_bits + lane, step, std::min(step + rows_between_looks, radius))
                    << lane;
        bits &= passed;
      }
      if (job_.mask.data() != nullptr) bits = admitted(bits, word * word_bits, y);
      marks[word] = bits;
      found += std::popcount(bits);
    }
    return found;
  }

  [[nodiscard]] std::uint64_t admitted(std::uint64_t bits, int first_x, int y) const {
    const std::uint8_t* mask = job_.mask.row(y, band_.frame) + first_x;
    std::uint64_t kept = 0;
    for (; bits != 0; bits &= bits - 1) {
      const int bit = std::countr_zero(bits);
      kept |= std::uint64_t{mask[bit] != 0 ? 1U : 0U} << bit;
    }
    return kept;
  }

  const peak_job& job_;
  peak_band band_;
  peak_workspace layout_;
  Key* keys_;
  Key* spans_;
  Key* outside_;
  Key* ring_;
  std::uint64_t* marks_;
};

std::int64_t mark_band(const peak_job& job, const peak_band& band, std::byte* workspace,
                       std::uint64_t* marks) {
  if (job.scores.samples.item_size == 1) return band_search<std::int8_t>{job, band, workspace, marks}.run();
  if (job.scores.samples.item_size == 2) return band_search<std::int16_t>{job, band, workspace, marks}.run();
  return band_search<std::int32_t>{job, band, workspace, marks}.run();
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(mark_band);

std::int64_t mark_peaks_in_band(const peak_job& job, const peak_band& band, std::byte* workspace,
                                std::uint64_t* marks) {
  return HWY_DYNAMIC_DISPATCH(mark_band)(job, band, workspace, marks);
}

}  // namespace muster::detail
#endif
