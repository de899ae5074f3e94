// ridge.hpp's rule for a SIMD vector of pixels at a time, in the narrowest lanes that keep it exact.

#include "canny/bit_rows.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <type_traits>

#include "canny/ridge.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "canny/bit_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/lane_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

// Goes down a strip of columns so narrow that its last rows of gradients stay in the first cache.
template <class Pixel, class Lane>
class ridge_strip {
 public:
  static constexpr int most_columns = 4096 / sizeof(Lane);

  ridge_strip(const canny_job<Pixel>& job, int frame, int left)
      : image_(job.image.frame(frame)),
        rule_(job.rule),
        left_(left),
        columns_(std::min(image_.width() - left, most_columns)),
        words_(divide_up(columns_, word_columns)) {}

  void run(const bit_rows& rows) {
    for (gradient_row& row : rows_) {
      for (line* values : {&row.x, &row.y, &row.magnitudes}) clear(*values);
    }
    const auto slot = [&](int y) -> gradient_row& { return rows_[(y + 3) % 3]; };
    measure_row(rows.first - 1, slot(rows.first - 1));
    measure_row(rows.first, slot(rows.first));
    for (int y = rows.first; y < rows.end; ++y) {
      measure_row(y + 1, slot(y + 1));
      grade_row(slot(y - 1), slot(y), slot(y + 1), rows.row(y) + left_ / word_columns);
    }
  }

 private:
  static constexpr word_tag<Lane> tag{};
  static constexpr int lanes = hn::MaxLanes(tag);
  using vector = hn::Vec<word_tag<Lane>>;

  // The strip's columns start `margin` in, and are 0 outside the image.
  static constexpr int margin = word_columns;
  using line = std::array<Lane, most_columns + 2 * margin>;
  struct alignas(HWY_MAX_BYTES) gradient_row {
    line x;
    line y;
    line magnitudes;
  };

  void clear(line& values) const { std::fill_n(values.begin(), words_ * word_columns + 2 * margin, Lane{}); }

  HWY_INLINE static vector load(const Pixel* from) {
    const auto pixels = hn::LoadU(hn::Rebind<Pixel, word_tag<Lane>>{}, from);
    if constexpr (std::is_integral_v<Lane>) {
      return hn::PromoteTo(tag, pixels);
    } else {
      return hn::PromoteTo(tag, hn::PromoteTo(hn::Rebind<std::int32_t, word_tag<Lane>>{}, pixels));
    }
  }

  void measure_row(int y, gradient_row& row) const {
    if (y < 0 || y >= image_.height()) {
      clear(row.magnitudes);
      return;
    }
    // Vectors take the columns that have both neighbours, if the image has enough of those.
    const int first = std::max(left_ - 1, 0);
    const int end = std::min(left_ + columns_ + 1, image_.width());
    const int inner_end = image_.width() - 2 >= lanes ? std::min(end, image_.width() - 1) : first;
    const int inner_first = std::min(std::max(first, 1), inner_end);
    if (inner_end > first) measure_inner(y, inner_first, inner_end, row);
    for (int x = first; x < inner_first; ++x) measure_pixel(x, y, row);
    for (int x = inner_end; x < end; ++x) measure_pixel(x, y, row);
  }

  void measure_pixel(int x, int y, gradient_row& row) const {
    const gradient slope = sobel_at(image_, x, y, 0);
    const int index = margin + x - left_;
    row.x[index] = static_cast<Lane>(slope.x);
    row.y[index] = static_cast<Lane>(slope.y);
    row.magnitudes[index] = static_cast<Lane>(magnitude_of<std::int64_t>(slope, rule_.norm));
  }

  // The last vector overlaps the one before, or the margin.
  HWY_INLINE void measure_inner(int y, int first, int end, gradient_row& row) const {
    const auto row_at = [&](int offset) {
      return image_.row(std::clamp(y + offset, 0, image_.height() - 1));
    };
    const Pixel* above = row_at(-1);
    const Pixel* middle = row_at(0);
    const Pixel* below = row_at(1);
    const Pixel* ahead = row_at(3);
    const bool is_squared = sizeof(Lane) > 2 && rule_.norm == gradient_norm::l2;
    const int shift = margin - left_;
    for (int start = first; start < end; start += lanes) {
      const int x = std::min(start, end - lanes);
      hwy::Prefetch(ahead + x);
      const vector falling = hn::Sub(load(below + x + 1), load(above + x - 1));
      const vector rising = hn::Sub(load(above + x + 1), load(below + x - 1));
      const vector sideways = hn::Sub(load(middle + x + 1), load(middle + x - 1));
      const vector upright = hn::Sub(load(below + x), load(above + x));
      const vector across = hn::Add(hn::Add(falling, rising), hn::Add(sideways, sideways));
      const vector down = hn::Add(hn::Sub(falling, rising), hn::Add(upright, upright));
      hn::StoreU(across, tag, &row.x[x + shift]);
      hn::StoreU(down, tag, &row.y[x + shift]);
      hn::StoreU(is_squared ? hn::Add(hn::Mul(across, across), hn::Mul(down, down))
                            : hn::Add(hn::Abs(across), hn::Abs(down)),
                 tag, &row.magnitudes[x + shift]);
    }
  }

  // across × tan 22.5°, as a whole number compares with it.
  struct rise {
    vector rounded_down;
    vector rounded_up;
  };

  HWY_INLINE static rise rise_over(vector across) {
    if constexpr (std::is_same_v<Lane, std::int16_t>) {
      // At 8 bits it is whole only at 0, where either way will do.
      const vector whole = hn::MulHigh(across, hn::Set(tag, tangent << (16 - tangent_bits)));
      return {whole, hn::Add(whole, hn::Set(tag, 1))};
    } else if constexpr (std::is_integral_v<Lane>) {
      const hn::RebindToUnsigned<word_tag<Lane>> unsigned_tag;
      const auto product = hn::Mul(hn::BitCast(unsigned_tag, across), hn::Set(unsigned_tag, tangent));
      const auto raised = hn::Add(product, hn::Set(unsigned_tag, (1 << tangent_bits) - 1));
      return {hn::BitCast(tag, hn::ShiftRight<tangent_bits>(product)),
              hn::BitCast(tag, hn::ShiftRight<tangent_bits>(raised))};
    } else {
      const vector exact = hn::Mul(across, hn::Set(tag, Lane{tangent} / (1 << tangent_bits)));
      return {exact, exact};
    }
  }

  HWY_INLINE static vector rival(const gradient_row& above, const gradient_row& middle,
                                 const gradient_row& below, int index) {
    const auto near = [&](const gradient_row& row, int dx)
                          HWY_ATTR { return hn::LoadU(tag, &row.magnitudes[index + dx]); };
    const vector x = hn::Load(tag, &middle.x[index]);
    const vector y = hn::Load(tag, &middle.y[index]);
    const vector across = hn::Abs(x);
    const vector down = hn::Abs(y);
    const rise limit = rise_over(across);
    const vector one = hn::Set(tag, 1);
    const vector diagonal =
        hn::IfThenElse(hn::Xor(hn::Lt(x, hn::Zero(tag)), hn::Lt(y, hn::Zero(tag))),
                       hn::Max(near(above, 1), near(below, -1)), hn::Max(near(above, -1), near(below, 1)));
    const vector steep = hn::IfThenElse(hn::Gt(down, hn::Add(hn::Add(across, across), limit.rounded_down)),
                                        hn::Max(near(above, 0), hn::Sub(near(below, 0), one)), diagonal);
    return hn::IfThenElse(hn::Lt(down, limit.rounded_up),
                          hn::Max(near(middle, -1), hn::Sub(near(middle, 1), one)), steep);
  }

  void grade_row(const gradient_row& above, const gradient_row& middle, const gradient_row& below,
                 ridge_word* HWY_RESTRICT words) const {
    const vector low = hn::Set(tag, static_cast<Lane>(rule_.low));
    const vector high = hn::Set(tag, static_cast<Lane>(rule_.high));
    for (int word = 0; word < words_; ++word) {
      const int first = margin + word * word_columns;
      const Lane* own = &middle.magnitudes[first];
      vector longest = low;
      for (int bit = 0; bit < word_columns; bit += lanes)
        longest = hn::Max(longest, hn::Load(tag, own + bit));
      std::uint64_t candidates = 0;
      std::uint64_t above_high = 0;
      if (!hn::AllTrue(tag, hn::Eq(longest, low))) {
        for (int bit = 0; bit < word_columns; bit += lanes) {
          const vector length = hn::Load(tag, own + bit);
          candidates |= lane_bits(tag, hn::Gt(length, hn::Max(low, rival(above, middle, below, first + bit))))
                        << bit;
          above_high |= lane_bits(tag, hn::Gt(length, high)) << bit;
        }
      }
      words[word] = {candidates & above_high, candidates & ~above_high};
    }
  }

  image_view<const Pixel> image_;
  edge_rule rule_;
  int left_;
  int columns_;
  int words_;
  std::array<gradient_row, 3> rows_;
};

template <class Lane, class Pixel>
void mark_in_strips(const canny_job<Pixel>& job, const bit_rows& rows) {
  using strip = ridge_strip<Pixel, Lane>;
  for (int left = 0; left < job.image.width(); left += strip::most_columns)
    strip{job, rows.frame, left}.run(rows);
}

void mark_bytes(const canny_job<std::uint8_t>& job, const bit_rows& rows) {
  (job.rule.norm == gradient_norm::l1 ? mark_in_strips<std::int16_t, std::uint8_t>
                                      : mark_in_strips<std::int32_t, std::uint8_t>)(job, rows);
}

void mark_words(const canny_job<std::uint16_t>& job, const bit_rows& rows) {
  (job.rule.norm == gradient_norm::l1 ? mark_in_strips<std::int32_t, std::uint16_t>
                                      : mark_in_strips<double, std::uint16_t>)(job, rows);
}

void write_rows(const bit_rows& rows, const edge_output& output) {
  constexpr word_tag<std::uint8_t> tag;
  constexpr int lanes = hn::MaxLanes(tag);
  const int width = output.edges.width();
  for (int y = rows.first; y < rows.end; ++y) {
    const ridge_word* words = rows.row(y);
    const auto bits_from = [&](unsigned x) { return words[x / word_columns].edges >> x % word_columns; };
    const std::uint8_t* admits = output.has_mask() ? output.mask.row(y, rows.frame) : nullptr;
    std::uint8_t* edges = output.edges.row(y, rows.frame);
    int x = 0;
    for (; x + lanes <= width; x += lanes) {
      const std::uint64_t bits = bits_from(x);
      auto is_edge = hn::LoadMaskBits(tag, reinterpret_cast<const std::uint8_t*>(&bits));
      if (admits != nullptr) is_edge = hn::AndNot(hn::Eq(hn::LoadU(tag, admits + x), hn::Zero(tag)), is_edge);
      hn::StoreU(hn::IfThenElseZero(is_edge, hn::Set(tag, edge_level)), tag, edges + x);
    }
    for (; x < width; ++x) output.write(x, y, rows.frame, (bits_from(x) & 1) != 0);
  }
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(mark_bytes);
HWY_EXPORT(mark_words);
HWY_EXPORT(write_rows);

void mark_ridges(const canny_job<std::uint8_t>& job, const bit_rows& rows) {
  HWY_DYNAMIC_DISPATCH(mark_bytes)(job, rows);
}

void mark_ridges(const canny_job<std::uint16_t>& job, const bit_rows& rows) {
  HWY_DYNAMIC_DISPATCH(mark_words)(job, rows);
}

void write_edges(const bit_rows& rows, const edge_output& output) {
  HWY_DYNAMIC_DISPATCH(write_rows)(rows, output);
}

}  // namespace muster::detail
#endif
