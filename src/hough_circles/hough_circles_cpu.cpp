// Circles on the CPU. Threads share rows of squares, then tiles of cells, then candidates.

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <span>

#include "core/work_split.hpp"
#include "hough_circles/examiner.hpp"
#include "hough_circles/vectors_cpu.hpp"

namespace muster::detail {
namespace {

// Calls visit(workspace, frame, task) for `tasks` tasks of each frame, which start in order.
template <class Visit>
void share_out(const call& call, const circles_job& job, int tasks, const Visit& visit) {
  const std::int64_t all = std::int64_t{tasks} * job.circles.batch();
  const std::int64_t workspace_ints = cpu_workspace_ints(job.levels);
  std::atomic<std::int64_t> next = 0;
  call.parallel_for(std::min<std::int64_t>(job.workers, all), [&](std::int64_t worker) {
    // The counter only makes claims unique; the end of parallel_for orders the results.
    for (std::int64_t task = 0; (task = next.fetch_add(1, std::memory_order_relaxed)) < all;)
      visit(job.workspaces + worker * workspace_ints, static_cast<int>(task / tasks),
            static_cast<int>(task % tasks));
  });
}

// Adds one row of pixels to its squares. The image's border pixels repeat.
template <class Pixel>
void gather_row(image_view<const Pixel> image, const circle_stages& stages, int frame, int y) {
  std::array<const Pixel*, window_side> rows{};
  for (int row = 0; row < window_side; ++row)
    rows[row] = image.row(std::clamp(y + row - window_reach, 0, image.height() - 1), frame);
  const int last = image.width() - 1;
  for (int left = 0; left <= last; left += square_side) {
    const std::int64_t square = stages.squares.index(left / square_side, y / square_side, frame);
    edge_point* points = stages.squares.points + square * stages.squares.room;
    int count = stages.squares.counts[square];
    std::uint32_t bits = edge_bits(stages.edges.row(y, frame) + left, image.width() - left);
    for (; bits != 0; bits &= bits - 1) {
      const int x = left + std::countr_zero(bits);
      const auto inside = [&](int dx, int dy) { return rows[dy + window_reach][x + dx]; };
      const auto clamped = [&](int dx, int dy) {
        return rows[dy + window_reach][std::clamp(x + dx, 0, last)];
      };
      points[count++] = x >= window_reach && x + window_reach <= last
                            ? point_at(x - left, y % square_side, inside)
                            : point_at(x - left, y % square_side, clamped);
    }
    stages.squares.counts[square] = count;
  }
}

template <class Pixel>
void gather(const call& call, image_view<const Pixel> image, const circles_job& job) {
  const edge_squares& squares = job.stages.squares;
  share_out(call, job, squares.down, [&](int*, int frame, int row) {
    const std::int64_t first = squares.index(0, row, frame);
    std::fill_n(squares.counts + first, squares.across, 0);
    for (int y = row * square_side; y < std::min((row + 1) * square_side, image.height()); ++y)
      gather_row(image, job.stages, frame, y);
    for (std::int64_t square = first; square < first + squares.across; ++square)
      std::fill_n(job.stages.claims + square * squares.room, squares.counts[square], 0);
  });
}

// The examiner's team of one.
class thread_team {
 public:
  thread_team(const circle_stages& stages, int frame, int* counters)
      : stages_(stages), frame_(frame), counters_(counters) {}

  [[nodiscard]] int* counters() const { return counters_; }
  static void clear(int* first, int count) { std::fill_n(first, count, 0); }
  static void add(int* counter, int amount) { *counter += amount; }
  static void sum(std::span<std::int64_t> /*values*/) {}
  static int largest(int value) { return value; }

  // The atomic only hands out slots.
  template <class T>
  static bool append(const list_view<T>& items, const T& item) {
    const auto slot = static_cast<std::int64_t>(
        std::atomic_ref{items.states()->found}.fetch_add(1, std::memory_order_relaxed));
    if (slot < items.capacity()) items[slot] = item;
    return slot < items.capacity();
  }

  template <class Visit>
  static void for_each(int count, const Visit& visit) {
    for (int index = 0; index < count; ++index) visit(index);
  }

  // The largest claim is the same in any order, and is read only after parallel_for has ended.
  static void raise(std::uint64_t& claim, std::uint64_t value) {
    const std::atomic_ref shared{claim};
    std::uint64_t best = shared.load(std::memory_order_relaxed);
    while (best < value && !shared.compare_exchange_weak(best, value, std::memory_order_relaxed)) {
    }
  }

  template <class Facing, class Astray>
  void for_each_point(const ring& area, const Facing& facing, const Astray& astray) const {
    const edge_squares& squares = stages_.squares;
    const square_range across = area.columns(squares);
    const square_range down = area.rows(squares);
    sorted_points sorted;
    for (int row = down.first; row <= down.last; ++row) {
      for (int column = across.first; column <= across.last; ++column) {
        const std::int64_t square = squares.index(column, row, frame_);
        if (squares.counts[square] == 0 || !area.crosses(column, row)) continue;
        const edge_point* points = squares.points + square * squares.room;
        std::uint64_t* claims = stages_.claims + square * squares.room;
        const offset start = area.start_of(column, row);
        const int count = squares.counts[square];
        sort_square(points, count, area, start, sorted);
        sorted.facing.for_each(count, [&](int index) { facing(sorted.spoke_at(index), claims[index]); });
        if constexpr (!std::is_same_v<Astray, ignore_astray>)
          sorted.astray.for_each(count, [&](int index) { astray(offset_of(points[index], start)); });
      }
    }
  }

 private:
  const circle_stages& stages_;
  int frame_;
  int* counters_;
};

void find_candidates(const call& call, const circles_job& job) {
  const level_tiles tiles{job.levels, cpu_tile_side, cpu_tile_side};
  share_out(call, job, tiles.count(), [&](int* workspace, int frame, int index) {
    const cell_tile tile = tiles.tile(job.levels, frame, index);
    vote_in_tile(job.stages.squares, job.levels.level[tile.level], tile, workspace,
                 [&](centre_candidate candidate) {
                   thread_team::append(job.stages.candidates.frame(frame), candidate);
                 });
  });
}

// Calls visit(team, frame, item) for all of a list's.
template <class T, class Visit>
void share_list(const call& call, const circles_job& job, const list_view<T>& items, const Visit& visit) {
  // Each part takes every so many items, since neighbours in a list are alike in cost.
  constexpr int parts_per_worker = 8;
  const int parts = job.workers == 1 ? 1 : divide_up(job.workers * parts_per_worker, items.batch());
  share_out(call, job, parts, [&](int* workspace, int frame, int part) {
    const list_view<T> own = items.frame(frame);
    thread_team team{job.stages, frame, workspace};
    for (std::int64_t index = part; index < own.stored(); index += parts) visit(team, frame, own[index]);
  });
}

void examine_all(const call& call, const circles_job& job, examination turn) {
  share_list(call, job, job.stages.candidates,
             [&](thread_team& team, int frame, centre_candidate& candidate) {
               if (turn == examination::first || candidate.first_unlisted != centre_candidate::all_listed)
                 candidate.first_unlisted = static_cast<std::uint16_t>(
                     examine(team, job.rules, job.levels, job.stages, frame, candidate, turn));
             });
}

void search(const call& call, const circles_job& job) {
  for (int frame = 0; frame < job.circles.batch(); ++frame) job.stages.empty_lists(frame);
  find_candidates(call, job);
  examine_all(call, job, examination::first);
  share_list(call, job, job.stages.claimants, [&](thread_team& team, int frame, const claimant& entry) {
    judge(team, job.rules, entry, job.stages.found.frame(frame));
  });
  examine_all(call, job, examination::second);
  rank_and_space_on_cpu(call, job.order, job.stages.found, job.spacing, circle_of_key{}, job.circles);
}

}  // namespace

int cpu_workers(const call& call, extent size) {
  constexpr std::int64_t grain = 1 << 14;
  return work_split::of(call, size.batch, std::int64_t{size.width} * size.height, grain).workers;
}

std::int64_t cpu_workspace_ints(const radius_levels& levels) {
  return padded_for_worker(std::max(voting_ints, counters_needed(levels)));
}

void circles_on_cpu(const call& call, image_view<const std::uint8_t> image, const circles_job& job) {
  gather(call, image, job);
  search(call, job);
}

void circles_on_cpu(const call& call, image_view<const std::uint16_t> image, const circles_job& job) {
  gather(call, image, job);
  search(call, job);
}

}  // namespace muster::detail
