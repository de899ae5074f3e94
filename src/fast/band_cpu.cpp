// FAST over one band of rows, a SIMD vector of pixels at a time.
//
// Each step leaves a bit for each vector that the next must look at, so that no branch depends on the pixels
// of a single vector.

#include "fast/band_cpu.hpp"

#include <hwy/cache_control.h>

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <utility>

#include "fast/ring.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "fast/band_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/lane_bits-inl.hpp"
#include "fast/row_rings-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

constexpr int prefetch_rows = 2;
constexpr int ring_rows = 2 * ring_radius + 1;

template <class Pixel>
class band_search {
 public:
  band_search(const fast_job<Pixel>& job, int frame, std::span<keypoint> corners)
      : job_(job),
        frame_(frame),
        columns_(job.image.width() - 2 * ring_radius),
        vectors_(divide_up(columns_, lanes)),
        last_column_(std::max(columns_ - lanes, 0)),
        corners_(corners) {}

  std::int64_t run(int first_row, int end_row, std::byte* workspace) {
    const margin_layout layout{job_.image.width(), sizeof(Pixel)};
    std::memset(workspace, 0, layout.bytes());
    const auto row_at = [&](int index) {
      std::byte* start = workspace + index * layout.row_bytes();
      return margin_row{reinterpret_cast<Pixel*>(start + margin_layout::padding),
                        reinterpret_cast<std::uint64_t*>(start + layout.margin_bytes())};
    };
    margin_row above = row_at(0);
    margin_row middle = row_at(1);
    margin_row below = row_at(2);

    if (job_.options.suppress) score_row(first_row - 1, above);
    score_row(first_row, middle);
    for (int y = first_row; y < end_row; ++y) {
      if (job_.options.suppress || y + 1 < end_row) score_row(y + 1, below);
      report_row(y, above.margins, middle, below.margins);
      above = std::exchange(middle, std::exchange(below, above));
    }
    return found_;
  }

 private:
  using vector = hn::Vec<word_tag<Pixel>>;
  static constexpr word_tag<Pixel> tag{};
  static constexpr int lanes = hn::MaxLanes(tag);
  static constexpr int group_size = 64;

  // The margins are zero except in the vectors whose bits are set.
  struct margin_row {
    Pixel* margins;
    std::uint64_t* occupied;
  };

  HWY_INLINE static std::uint64_t any(vector margins) {
    return hn::AllTrue(tag, hn::Eq(margins, hn::Zero(tag))) ? 0 : 1;
  }

  // The last vector overlaps the one before, so that it ends with the row.
  [[nodiscard]] HWY_INLINE int column_of(int vector_index) const {
    return std::min(vector_index * lanes, last_column_);
  }

  void score_row(int y, margin_row row) const {
    clear(row);
    if (y < ring_radius || y >= job_.image.height() - ring_radius) return;
    if (columns_ < lanes) {
      score_narrow_row(y, row);
      return;
    }
    const row_rings<Pixel> rings{job_.image.row(y, frame_) + ring_radius,
                                 job_.image.row_stride() / std::int64_t{sizeof(Pixel)},
                                 job_.options.threshold};
    const Pixel* ahead =
        job_.image.row(std::min(y + ring_radius + prefetch_rows, job_.image.height() - 1), frame_);
    for (int first = 0; first < vectors_; first += group_size) {
      row.occupied[first / group_size] = score_group(rings, first, ahead, row.margins);
    }
  }

  HWY_INLINE void clear(margin_row row) const {
    for (int first = 0; first < vectors_; first += group_size) {
      for (auto rest = std::exchange(row.occupied[first / group_size], 0); rest != 0; rest &= rest - 1) {
        hn::StoreU(hn::Zero(tag), tag, row.margins + column_of(first + std::countr_zero(rest)));
      }
    }
  }

  // Two bounds, the second dearer and tighter, weed out vectors before they are scored. The first also asks
  // for a row ahead, since reads that come in bursts defeat the hardware's prefetcher.
  HWY_INLINE std::uint64_t score_group(const row_rings<Pixel>& rings, int first, const Pixel* ahead,
                                       Pixel* HWY_RESTRICT margins) const {
    const int last_bit = std::min(vectors_ - first, group_size) - 1;
    std::uint64_t possible = 0;
    for (int bit = 0; bit < last_bit; ++bit) {
      const int column = (first + bit) * lanes;
      hwy::Prefetch(ahead + column);
      possible |= any(rings.template margin_bound<1>(column)) << bit;
    }
    possible |= any(rings.template margin_bound<1>(column_of(first + last_bit))) << last_bit;
    std::uint64_t likely = 0;
    for (; possible != 0; possible &= possible - 1) {
      const int bit = std::countr_zero(possible);
      likely |= any(rings.template margin_bound<4>(column_of(first + bit))) << bit;
    }
    std::uint64_t occupied = 0;
    for (; likely != 0; likely &= likely - 1) {
      const int bit = std::countr_zero(likely);
      const vector scored = rings.margin(column_of(first + bit));
      hn::StoreU(scored, tag, margins + column_of(first + bit));
      occupied |= any(scored) << bit;
    }
    return occupied;
  }

  // A vector would reach past the end of this row, so it reads a padded copy.
  void score_narrow_row(int y, margin_row row) const {
    constexpr int stride = lanes + 2 * ring_radius;
    std::array<Pixel, ring_rows * stride> patch{};
    for (int line = 0; line < ring_rows; ++line) {
      std::copy_n(job_.image.row(y - ring_radius + line, frame_), job_.image.width(), &patch[line * stride]);
    }
    const row_rings<Pixel> rings{&patch[ring_radius * stride + ring_radius], stride, job_.options.threshold};
    const vector scored = hn::IfThenElseZero(hn::FirstN(tag, columns_), rings.margin(0));
    hn::StoreU(scored, tag, row.margins);
    row.occupied[0] = any(scored);
  }

  // The margin that a corner must beat to survive suppression. Neighbours that aren't corners score 0, which
  // at threshold 0 is the score of a margin of 1.
  HWY_INLINE vector rival(const Pixel* above, const Pixel* middle, const Pixel* below) const {
    vector highest = hn::Set(tag, job_.options.threshold == 0 ? 1 : 0);
    highest = hn::Max(highest, hn::Max(hn::LoadU(tag, middle - 1), hn::LoadU(tag, middle + 1)));
    for (int step = -1; step <= 1; ++step) {
      highest = hn::Max(highest, hn::Max(hn::LoadU(tag, above + step), hn::LoadU(tag, below + step)));
    }
    return highest;
  }

  void report_row(int y, const Pixel* above, margin_row middle, const Pixel* below) {
    for (int first = 0; first < vectors_; first += group_size) {
      for (auto rest = middle.occupied[first / group_size]; rest != 0; rest &= rest - 1) {
        // Past the last column the margins are zero, so here no vector needs to overlap.
        const int column = (first + std::countr_zero(rest)) * lanes;
        const vector to_beat = job_.options.suppress
                                   ? rival(above + column, middle.margins + column, below + column)
                                   : hn::Zero(tag);
        report(y, column, lane_bits(tag, hn::Gt(hn::Load(tag, middle.margins + column), to_beat)),
               middle.margins);
      }
    }
  }

  HWY_INLINE void report(int y, int first_column, std::uint64_t kept, const Pixel* margins) {
    const mask_view& mask = job_.options.mask;
    for (; kept != 0; kept &= kept - 1) {
      const int column = first_column + std::countr_zero(kept);
      const int x = column + ring_radius;
      if (mask.data() != nullptr && mask(x, y, frame_) == 0) continue;
      if (found_ < std::ssize(corners_)) {
        const int score = margins[column] + job_.options.threshold - 1;
        corners_[found_] = {static_cast<float>(x), static_cast<float>(y), static_cast<float>(score)};
      }
      ++found_;
    }
  }

  fast_job<Pixel> job_;
  int frame_;
  int columns_;
  int vectors_;
  int last_column_;
  std::span<keypoint> corners_;
  std::int64_t found_ = 0;
};

std::int64_t search_bytes(const fast_job<std::uint8_t>& job, band rows, std::byte* workspace,
                          std::span<keypoint> corners) {
  return band_search{job, rows.frame, corners}.run(rows.first_row, rows.end_row, workspace);
}

std::int64_t search_words(const fast_job<std::uint16_t>& job, band rows, std::byte* workspace,
                          std::span<keypoint> corners) {
  return band_search{job, rows.frame, corners}.run(rows.first_row, rows.end_row, workspace);
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(search_bytes);
HWY_EXPORT(search_words);

std::int64_t find_in_band(const fast_job<std::uint8_t>& job, band rows, std::byte* workspace,
                          std::span<keypoint> corners) {
  return HWY_DYNAMIC_DISPATCH(search_bytes)(job, rows, workspace, corners);
}

std::int64_t find_in_band(const fast_job<std::uint16_t>& job, band rows, std::byte* workspace,
                          std::span<keypoint> corners) {
  return HWY_DYNAMIC_DISPATCH(search_words)(job, rows, workspace, corners);
}

}  // namespace muster::detail
#endif
