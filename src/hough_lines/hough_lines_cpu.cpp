// Threads first share the image, to list its voters, and then share the angles, so that each has rows of the
// accumulator to itself.

#include <algorithm>
#include <atomic>
#include <span>

#include "core/work_split.hpp"
#include "hough_lines/lines_scratch.hpp"
#include "hough_lines/votes_cpu.hpp"
#include "select/marks_cpu.hpp"

namespace muster::detail {
namespace {

// Pixels are listed in strips this wide, whose votes stay within the first-level cache.
constexpr int strip_width = 512;
constexpr int strip_words = strip_width / bits_per_word;
constexpr int rows_at_once = tile_items / strip_width;

constexpr std::int64_t items_per_thread = 1 << 16;

// Each piece of the input lists its voters where its own items would start.
class voter_lists {
 public:
  voter_lists(const call& call, scratch_plan& plan, const voters& input, extent size)
      : input_(input),
        size_(size),
        rows_(input.listed ? input.points.capacity() : size.height),
        row_items_(input.listed ? 1 : size.width),
        split_(work_split::of(call, size.batch, rows_ * row_items_, items_per_thread)),
        points_(plan.take<packed_point>(rows_ * row_items_ * size.batch + voter_padding)),
        counts_(plan.take<std::size_t>(split_.pieces())) {}

  void fill(const call& call, list_state* states) const {
    for_each_piece(call, split_, [&](std::int64_t /*worker*/, int frame, int part) {
      const std::int64_t first = split_.start(part, rows_);
      const std::int64_t end = split_.start(part + 1, rows_);
      packed_point* output = start_of(frame, part);
      const packed_point* last =
          input_.listed ? copy_points(frame, first, end, output, states[frame])
                        : list_pixels(frame, static_cast<int>(first), static_cast<int>(end), output);
      counts_[split_.piece(frame, part)] = static_cast<std::size_t>(last - output);
    });
  }

  [[nodiscard]] int parts() const { return split_.parts; }
  [[nodiscard]] std::span<const packed_point> of(int frame, int part) const {
    return {start_of(frame, part), counts_[split_.piece(frame, part)]};
  }

 private:
  [[nodiscard]] packed_point* start_of(int frame, int part) const {
    return points_ + (frame * rows_ + split_.start(part, rows_)) * row_items_;
  }

  packed_point* copy_points(int frame, std::int64_t first, std::int64_t end, packed_point* output,
                            list_state& state) const {
    const list_view<const point> points = input_.points.frame(frame);
    bool lost = !points.whole();
    for (std::int64_t index = first; index < std::min(end, points.stored()); ++index) {
      const point voter = points[index];
      const listed_point kind = classify(voter, frame, size_, input_.mask);
      lost |= kind == listed_point::outside;
      if (kind == listed_point::votes) *output++ = packed_point::of(voter.x, voter.y);
    }
    // Other pieces may store the same; the end of the loop over them orders it.
    if (lost) std::atomic_ref{state.incomplete}.store(1, std::memory_order_relaxed);
    return output;
  }

  packed_point* list_pixels(int frame, int top, int bottom, packed_point* output) const {
    const masked_region pixels{region_of(input_.edges), region_of(input_.mask)};
    tile_offsets room;
    for (int left = 0; left < size_.width; left += strip_width) {
      for (int y = top; y < bottom; y += rows_at_once) {
        tile_marks marks{};
        for (int row = 0; row < std::min(rows_at_once, bottom - y); ++row) {
          mark_keys(pixels, nonzero_bytes, frame, std::int64_t{y + row} * size_.width + left,
                    std::min(strip_width, size_.width - left), &marks[std::size_t{strip_words} * row]);
        }
        for (const int offset : offsets_of_marks(marks, room))
          *output++ = packed_point::of(left + offset % strip_width, y + offset / strip_width);
      }
    }
    return output;
  }

  voters input_;
  extent size_;
  std::int64_t rows_;  // a listed point is a row of one item
  std::int64_t row_items_;
  work_split split_;
  packed_point* points_;
  std::size_t* counts_;
};

// Calls visit(frame, first_angle, end_angle) for every few angles. `row_work` is the items that one angle
// has.
template <class Visit>
void for_each_few_angles(const call& call, const line_space& space, std::int64_t row_work,
                         const Visit& visit) {
  const int groups = divide_up(space.angles(), angles_at_once);
  const int batch = space.image().batch;
  const int workers =
      work_split::of(call, batch, std::min(row_work * space.angles(), max_items), items_per_thread).workers;
  for_each_piece(call, {workers, groups, batch}, [&](std::int64_t /*worker*/, int frame, int group) {
    visit(frame, group * angles_at_once, std::min((group + 1) * angles_at_once, space.angles()));
  });
}

void vote(const call& call, const line_space& space, const voter_lists& lists, const compact_votes& votes) {
  std::int64_t first_frames_voters = 0;
  for (int part = 0; part < lists.parts(); ++part) first_frames_voters += std::ssize(lists.of(0, part));
  for_each_few_angles(call, space, first_frames_voters + votes.length, [&](int frame, int first, int end) {
    std::fill(votes.row(frame, first), votes.row(frame, end), 0U);
    for (int part = 0; part < lists.parts(); ++part)
      cast_votes(lists.of(frame, part), votes, frame, first, end - first);
  });
}

void add_votes(const call& call, const lines_job& job, const lines_scratch& scratch) {
  const callers_votes sums{job.counts};
  for_each_few_angles(call, job.space, scratch.votes.length, [&](int frame, int first, int end) {
    for (int angle = first; angle < end; ++angle) {
      for (int cell = 0; cell < scratch.votes.length; ++cell) scratch.votes.add_to(sums, frame, angle, cell);
      sums.incomplete(frame, angle) |= scratch.peaks.states()[frame].incomplete;
    }
  });
}

template <class Votes>
void list_peaks(const call& call, const line_space& space, const Votes& votes, std::uint64_t threshold,
                list_view<peak> peaks) {
  for_each_few_angles(call, space, votes.row_length(), [&](int frame, int first, int end) {
    const list_view<peak> found = peaks.frame(frame);
    for (int angle = first; angle < end; ++angle) {
      const std::span row{votes.row(frame, angle), static_cast<std::size_t>(votes.row_length())};
      const auto is_above = [&](std::uint64_t count) { return count > threshold; };
      for (auto cell = row.begin(); (cell = std::find_if(cell, row.end(), is_above)) != row.end(); ++cell) {
        const peak candidate{*cell, angle, votes.first_bin(angle) + static_cast<int>(cell - row.begin())};
        if (!is_peak(votes, space, frame, candidate)) continue;
        // The counter only hands out slots, and ranking then makes the order certain.
        found.data()[std::atomic_ref{found.states()->found}.fetch_add(1, std::memory_order_relaxed)] =
            candidate;
      }
    }
  });
}

void make_table(const line_space& space, angle_entry* table) {
  angle_walk walk{space};
  for (int angle = 0; angle < space.angles(); ++angle, walk.advance(1)) table[angle] = walk.entry();
}

}  // namespace

void hough_lines_on_cpu(call& call, const lines_job& job) {
  const line_space& space = job.space;
  const auto [scratch, lists] = plan_scratch(call, [&](scratch_plan& plan) {
    const voters input = job.input.value_or(voters{.listed = true});
    return std::pair{lines_scratch::reserve(call, plan, job), voter_lists{call, plan, input, space.image()}};
  });
  make_table(space, scratch.table);
  list_state* states = scratch.peaks.states();
  std::fill_n(states, space.image().batch, list_state{});

  if (job.input) {
    lists.fill(call, states);
    vote(call, space, lists, scratch.votes);
  }
  if (!job.lines) {
    if (!job.accumulate) zero_counts(call, job.counts);
    add_votes(call, job, scratch);
    return;
  }
  if (job.input) {
    list_peaks(call, space, scratch.votes, job.lines->threshold, scratch.peaks);
  } else {
    const callers_votes votes{job.counts};
    list_peaks(call, space, votes, job.lines->threshold, scratch.peaks);
    for (int frame = 0; frame < space.image().batch; ++frame) {
      for (int angle = 0; angle < space.angles(); ++angle)
        states[frame].incomplete |= votes.incomplete(frame, angle);
    }
  }
  rank_and_space_on_cpu(call, scratch.order, scratch.peaks, scratch.geometry, make_line{space},
                        job.lines->output);
}

}  // namespace muster::detail
