// Canny in bands of rows. Each band marks its ridges as bits and floods from the strong ones. One thread then
// floods each frame from the seams between its bands, and last the bands turn their bits into bytes.

#include "canny/bit_rows.hpp"
#include "canny/thin_cpu.hpp"
#include "canny/word_runs.hpp"
#include "core/scratch_plan.hpp"
#include "core/work_split.hpp"

namespace muster::detail {
namespace {

struct word_place {
  int column;
  int y;
};

// Turns weak pixels into edges a word at a time, without leaving its rows.
class flood {
 public:
  // A word goes on the stack only when a whole run of it has become an edge, so it needs room for every run.
  static int stack_per_row(int width) { return divide_up(width, 2); }

  flood(const bit_rows& rows, word_place* stack) : rows_(rows), stack_(stack) {}

  // Follows every weak pixel of the row that touches an edge.
  void from_row(int y) {
    const ridge_word* above = rows_.row(std::max(y - 1, rows_.first));
    const ridge_word* below = rows_.row(std::min(y + 1, rows_.end - 1));
    const ridge_word* own = rows_.row(y);
    const auto edges_near = [&](int column) {
      return column < 0 || column >= rows_.words_per_row
                 ? 0
                 : above[column].edges | own[column].edges | below[column].edges;
    };
    for (int column = 0; column < rows_.words_per_row; ++column) {
      if (own[column].weak == 0) continue;
      reach(column, y,
            widened(edges_near(column)) | edges_near(column - 1) >> last_bit |
                edges_near(column + 1) << last_bit);
      while (count_ > 0) spread(stack_[--count_]);
    }
  }

 private:
  static constexpr int last_bit = word_columns - 1;

  void reach(int column, int y, std::uint64_t touched) {
    ridge_word& word = rows_.row(y)[column];
    if ((word.weak & touched) == 0) return;
    const std::uint64_t found = runs_holding(word.weak, word.weak & touched);
    word.edges |= found;
    word.weak ^= found;
    stack_[count_++] = {column, y};
  }

  void spread(word_place from) {
    const auto [column, y] = from;
    const std::uint64_t edges = rows_.row(y)[column].edges;
    if (y > rows_.first) reach(column, y - 1, widened(edges));
    if (y + 1 < rows_.end) reach(column, y + 1, widened(edges));
    if ((edges & 1) != 0 && column > 0) reach_three_rows(column - 1, y, edges << last_bit);
    if (edges >> last_bit != 0 && column + 1 < rows_.words_per_row) reach_three_rows(column + 1, y, 1);
  }

  void reach_three_rows(int column, int middle, std::uint64_t touched) {
    for (int y = std::max(middle - 1, rows_.first); y < std::min(middle + 2, rows_.end); ++y)
      reach(column, y, touched);
  }

  bit_rows rows_;
  word_place* stack_;
  std::int64_t count_ = 0;
};

// The bits and the stacks of every frame that is worked on at one time.
class band_memory {
 public:
  band_memory(scratch_plan& plan, extent size, const work_split& split)
      : split_(split),
        height_(size.height),
        words_per_row_(divide_up(size.width, word_columns)),
        stack_per_row_(flood::stack_per_row(size.width)),
        words_(plan.take<ridge_word>(rows() * words_per_row_)),
        stacks_(plan.take<word_place>(rows() * stack_per_row_)) {}

  // Parts `first` up to `end` of a frame, which is kept in `slot`.
  [[nodiscard]] bit_rows bands(std::int64_t slot, int frame, int first, int end) const {
    return {words_ + slot * height_ * words_per_row_, words_per_row_, frame,
            static_cast<int>(split_.start(first, height_)), static_cast<int>(split_.start(end, height_))};
  }

  [[nodiscard]] flood flood_of(std::int64_t slot, const bit_rows& rows) const {
    return {rows, stacks_ + (slot * height_ + rows.first) * stack_per_row_};
  }

 private:
  // A frame that one worker takes whole is finished before its next.
  [[nodiscard]] std::int64_t rows() const {
    return std::int64_t{split_.parts == 1 ? split_.workers : split_.batch} * height_;
  }

  work_split split_;
  int height_;
  int words_per_row_;
  int stack_per_row_;
  ridge_word* words_;
  word_place* stacks_;
};

template <class Pixel>
void trace_in_bands(call& call, const canny_job<Pixel>& job) {
  constexpr std::int64_t grain = 1 << 16;
  constexpr int fewest_rows = 8;
  const auto split = work_split::of(call, job.image.batch(), region_of(job.image).frame_items(), grain,
                                    divide_up(job.image.height(), fewest_rows));
  const band_memory memory =
      plan_scratch(call, [&](scratch_plan& plan) { return band_memory{plan, job.image.extent(), split}; });
  const bool has_seams = split.parts > 1;

  for_each_piece(call, split, [&](std::int64_t worker, int frame, int part) {
    const std::int64_t slot = has_seams ? frame : worker;
    const bit_rows band = memory.bands(slot, frame, part, part + 1);
    mark_ridges(job, band);
    flood within_band = memory.flood_of(slot, band);
    for (int y = band.first; y < band.end; ++y) within_band.from_row(y);
    if (!has_seams) write_edges(band, job.output);
  });
  if (!has_seams) return;

  call.parallel_for(split.batch, [&](std::int64_t frame) {
    flood across_bands = memory.flood_of(frame, memory.bands(frame, frame, 0, split.parts));
    for (int part = 1; part < split.parts; ++part) {
      const auto seam = static_cast<int>(split.start(part, job.image.height()));
      across_bands.from_row(seam - 1);
      across_bands.from_row(seam);
    }
  });
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    write_edges(memory.bands(frame, frame, part, part + 1), job.output);
  });
}

template <class Pixel>
void find_edges(call& call, const canny_job<Pixel>& job) {
  // From here on, the bits and the stacks take at most 6 bytes a pixel.
  constexpr int narrowest_for_words = 10;
  if (job.image.width() < narrowest_for_words) {
    trace_thin_frames_on_cpu(call, job);
  } else {
    trace_in_bands(call, job);
  }
}

}  // namespace

void canny_on_cpu(call& call, const canny_job<std::uint8_t>& job) { find_edges(call, job); }
void canny_on_cpu(call& call, const canny_job<std::uint16_t>& job) { find_edges(call, job); }

}  // namespace muster::detail
