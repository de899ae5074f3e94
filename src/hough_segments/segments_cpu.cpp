// The search on a CPU: each phase shares its items among the threads.

#include <algorithm>
#include <array>
#include <cstdint>
#include <vector>

#include "core/spacing.hpp"
#include "core/work_split.hpp"
#include "hough_segments/candidates.hpp"
#include "hough_segments/segments_paths.hpp"
#include "select/marks_cpu.hpp"

// The loops over lanes need a shift for each lane, which x86 has from AVX2 on.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4)
#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "hough_segments/segments_cpu.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

// The phases are inlined whole into these, and so are compiled for each target.
HWY_BEFORE_NAMESPACE();
namespace muster::detail::segments::HWY_NAMESPACE {
namespace {

HWY_FLATTEN void vote(const workspace& work, int frame, int window) { find_seeds(work, frame, window); }
HWY_FLATTEN void propose(const workspace& work, std::int64_t index) {
  propose_candidate(work, work.seeds[index]);
}
HWY_FLATTEN void judge(const workspace& work, std::int64_t index) {
  judge_candidate(work, work.candidates[index]);
}

}  // namespace
}  // namespace muster::detail::segments::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace muster::detail::segments {
namespace {

HWY_EXPORT(vote);
HWY_EXPORT(propose);
HWY_EXPORT(judge);

using tile_bits = std::array<bits, lane_count>;

// Swaps the two quarters off the diagonal, then those of each quarter, and so on.
void transpose(tile_bits& tile) {
  bits left = 0xFFFF;
  for (int side = lane_count / 2; side > 0; side /= 2, left ^= left << side) {
    for (int row = 0; row < lane_count; row = (row + side + 1) & ~side) {
      const bits swapped = (tile[row] >> side ^ tile[row + side]) & left;
      tile[row] ^= swapped << side;
      tile[row + side] ^= swapped;
    }
  }
}

// Packs one row of tiles into both planes.
void pack_tiles(const search_job& job, int frame, int down) {
  const workspace& work = job.work;
  const bit_plane steep = work.plane(frame, false);
  const bit_plane flat = work.plane(frame, true);
  const masked_region input = masked_region::of(region_of(job.edges), job.mask);
  std::array<std::uint64_t, divide_up(max_hough_side, bits_per_word)> marks;
  for (int y = down * lane_count; y < (down + 1) * lane_count; ++y) {
    if (y < steep.rows) {
      mark_keys(input, nonzero_bytes, frame, std::int64_t{y} * steep.columns, steep.columns, marks.data());
    } else {
      std::fill_n(marks.begin(), divide_up(steep.columns, bits_per_word), 0);
    }
    for (int strip = 0; strip < work.tiles_across; ++strip)
      steep.at(y, strip) = static_cast<bits>(marks[strip / 2] >> strip % 2 * lane_count);
  }
  for (int across = 0; across < work.tiles_across; ++across) {
    tile_bits tile;
    std::copy_n(&steep.at(down * lane_count, across), lane_count, tile.begin());
    if (tile != tile_bits{}) {
      std::fill_n(work.claims_of_tile(frame, across, down), workspace::claims_per_tile, 0);
      transpose(tile);
    }
    std::ranges::copy(tile, &flat.at(across * lane_count, down));
  }
}

// Calls visit(frame, item) for each frame's `count` items, of which `grain` repay the waking of a thread.
template <class Visit>
void for_each_item(const call& call, int batch, std::int64_t count, std::int64_t grain, const Visit& visit) {
  const work_split split = work_split::of(call, batch, count, grain);
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    for (std::int64_t item = split.start(part, count); item < split.start(part + 1, count); ++item)
      visit(frame, item);
  });
}

}  // namespace

void search_on_cpu(const call& call, const search_job& job) {
  constexpr int tiles_per_thread = 256;
  constexpr int windows_per_thread = 256;
  constexpr int strokes_per_thread = 32;
  const workspace& work = job.work;
  const int batch = work.size.batch;
  *work.lengths = {};
  std::fill_n(work.keys.states(), batch, list_state{});

  for_each_item(call, batch, work.tiles_down, divide_up(tiles_per_thread, work.tiles_across),
                [&](int frame, std::int64_t down) { pack_tiles(job, frame, static_cast<int>(down)); });
  for_each_item(call, batch, work.windows(), windows_per_thread, [&](int frame, std::int64_t window) {
    HWY_DYNAMIC_DISPATCH(vote)(work, frame, static_cast<int>(window));
  });
  for_each_item(call, 1, work.lengths->seeds, strokes_per_thread,
                [&](int /*frame*/, std::int64_t index) { HWY_DYNAMIC_DISPATCH(propose)(work, index); });
  for_each_item(call, 1, work.lengths->candidates, strokes_per_thread,
                [&](int /*frame*/, std::int64_t index) { HWY_DYNAMIC_DISPATCH(judge)(work, index); });
  rank_and_space_on_cpu(call, job.order, work.keys, job.geometry, make_segment{}, job.output);
}

}  // namespace muster::detail::segments
#endif
