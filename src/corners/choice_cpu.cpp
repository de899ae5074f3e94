// A response's candidates on the CPU. Threads gather them all, and a frame that has too many starts again.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstdint>
#include <span>

#include "core/work_split.hpp"
#include "corners/choice.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "corners/choice_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include "core/lane_bits-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace muster::detail::HWY_NAMESPACE {
namespace {

// A bit for each of up to 64 scores that is above the threshold, and no lower than its neighbours. A row's
// neighbours are `pitch` away.
template <class Tag>
HWY_INLINE std::uint64_t peak_bits(Tag tag, const float* scores, std::int64_t pitch, int first, int end,
                                   float threshold) {
  std::uint64_t bits = 0;
  for (int x = first; x < end; x += hn::Lanes(tag)) {
    const float* centre = scores + x;
    const auto own = hn::LoadU(tag, centre);
    const auto passes = hn::Gt(own, hn::Set(tag, threshold));
    if (hn::AllFalse(tag, passes)) continue;
    auto highest = hn::Max(hn::LoadU(tag, centre - 1), hn::LoadU(tag, centre + 1));
    for (int offset = -1; offset <= 1; ++offset) {
      highest = hn::Max(
          highest, hn::Max(hn::LoadU(tag, centre - pitch + offset), hn::LoadU(tag, centre + pitch + offset)));
    }
    bits |= lane_bits(tag, hn::And(passes, hn::Ge(own, highest))) << x;
  }
  return bits;
}

std::uint64_t mark_peaks(const float* scores, std::int64_t pitch, int size, float threshold) {
  const word_tag<float> tag;
  const int whole = size - size % static_cast<int>(hn::Lanes(tag));
  return peak_bits(tag, scores, pitch, 0, whole, threshold) |
         peak_bits(hn::CappedTag<float, 1>{}, scores, pitch, whole, size, threshold);
}

}  // namespace
}  // namespace muster::detail::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail {

HWY_EXPORT(mark_peaks);

namespace {

constexpr int run_pixels = 64;

// Up to 64 pixels of a row, and a bit for each that is a candidate.
struct pixel_run {
  const float* scores;
  int x;
  int y;
  std::uint64_t candidates;

  // Calls visit(key) for each, from the right.
  template <class Visit>
  void for_each_key(const corner_packing& packing, const Visit& visit) const {
    for (std::uint64_t bits = candidates; bits != 0;) {
      const int bit = std::bit_width(bits) - 1;
      bits ^= std::uint64_t{1} << bit;
      visit(packing.key(strength_of(scores[bit]), x + bit, y));
    }
  }
};

// Calls visit(run) against raster order, which is the order of tied keys. `threshold` may rise meanwhile,
// and once it reaches the frame's highest score no candidate is left.
template <class Visit>
void for_each_run(const corner_search& search, int frame, int first_row, int end_row, const float& threshold,
                  const Visit& visit) {
  const auto mark = HWY_DYNAMIC_DISPATCH(mark_peaks);
  const std::int64_t pitch = search.response.width();
  const auto strongest = same_bits<float>(search.strongest[frame]);
  for (int y = end_row - 1; y >= first_row && threshold < strongest; --y) {
    for (int end = search.size.width - 1; end > 1; end -= run_pixels) {
      const int x = std::max(end - run_pixels, 1);
      const float* scores = &search.response(x, y, frame);
      std::uint64_t candidates = mark(scores, pitch, end - x, threshold);
      if (search.mask.data() != nullptr) {
        for (std::uint64_t bits = candidates; bits != 0; bits &= bits - 1) {
          if (search.mask(x + std::countr_zero(bits), y, frame) == 0) candidates ^= bits & -bits;
        }
      }
      if (candidates != 0) visit(pixel_run{scores, x, y, candidates});
    }
  }
}

// Adds the rows' candidates to the frame's total, and stores them until the keys overflow.
void gather_rows(const corner_search& search, int frame, int first_row, int end_row) {
  constexpr int handful = 1024;
  std::array<corner_key, handful + run_pixels> held;
  std::int64_t count = 0;
  bool has_room = true;
  const auto hand_in = [&] {
    // The counter only makes places unique; the end of parallel_for orders the keys.
    const auto first = static_cast<std::int64_t>(
        std::atomic_ref{search.totals[frame].found}.fetch_add(count, std::memory_order_relaxed));
    has_room = has_room && first + count <= search.keys.capacity();
    if (has_room) std::copy_n(held.data(), count, search.keys.frame(frame).data() + first);
    count = 0;
  };
  for_each_run(search, frame, first_row, end_row, search.threshold(frame), [&](const pixel_run& run) {
    if (!has_room) {
      count += std::popcount(run.candidates);
      return;
    }
    run.for_each_key(search.packing, [&](const corner_key& key) { held[count++] = key; });
    if (count >= handful) hand_in();
  });
  hand_in();
}

// Returns how many keys it leaves. Once there are enough, and then whenever they are full, they are cut back
// to the best. A later candidate must score more than the weakest of those, since it would lose a tie.
std::int64_t gather_best(const corner_search& search, int frame) {
  if (search.depth == 0) return 0;
  corner_key* const keys = search.keys.frame(frame).data();
  std::int64_t filled = 0;
  std::int64_t next_cut = search.depth;
  float threshold = search.threshold(frame);
  for_each_run(search, frame, 1, search.size.height - 1, threshold, [&](const pixel_run& run) {
    run.for_each_key(search.packing, [&](const corner_key& key) {
      if (filled == next_cut) {
        if (!sort_if_nearly_sorted(keys, filled))
          std::ranges::nth_element(keys, keys + search.depth - 1, keys + filled, {}, &corner_key::weakness);
        filled = search.depth;
        next_cut = search.keys.capacity();
        threshold = search.packing.score_of(keys[filled - 1]);
      }
      keys[filled++] = key;
    });
  });
  return filled;
}

}  // namespace

void choose_on_cpu(call& call, const corner_choice& choice, list_view<keypoint> corners) {
  constexpr std::int64_t grain = 1 << 17;
  const corner_search& search = choice.search;
  const int rows = search.size.height - 2;
  const auto split =
      work_split::of(call, search.size.batch, std::int64_t{rows} * search.size.width, grain, rows);
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    gather_rows(search, frame, 1 + split.start(part, rows), 1 + split.start(part + 1, rows));
  });
  call.parallel_for(search.size.batch, [&](std::int64_t frame) {
    const auto total = static_cast<std::int64_t>(search.totals[frame].found);
    search.keys.states()[frame].found =
        total <= search.keys.capacity() ? total : gather_best(search, static_cast<int>(frame));
  });
  rank_and_space_on_cpu(call, choice.order, search.keys, choice.spacing, search.packing, corners);
}

}  // namespace muster::detail
#endif
