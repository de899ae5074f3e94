// Local maxima on the CPU: bands of rows go to threads, which mark their peaks, and then list them in order.

#include <bit>

#include "core/scratch_plan.hpp"
#include "core/work_split.hpp"
#include "local_maxima/peak_band_cpu.hpp"

namespace muster::detail {
namespace {

constexpr std::int64_t grain = 1 << 16;

// A band searches `radius` rows on either side of it too.
constexpr int min_band_rows = 16;
constexpr int min_band_radii = 4;

void list_peaks(const peak_job& job, const peak_band& band, const std::uint64_t* marks, int row_words,
                std::int64_t place) {
  const list_view<keypoint> peaks = job.peaks.frame(band.frame);
  for (int y = band.first_row; y < band.end_row && place < peaks.capacity(); ++y) {
    const std::uint64_t* row = marks + std::int64_t{y} * row_words;
    for (int word = 0; word < row_words; ++word) {
      for (std::uint64_t bits = row[word]; bits != 0 && place < peaks.capacity(); bits &= bits - 1)
        peaks[place++] =
            job.peak_at(word * peak_workspace::word_bits + std::countr_zero(bits), y, band.frame);
    }
  }
}

struct peak_scratch {
  std::byte* workspaces;
  std::uint64_t* marks;
  std::int64_t* places;
};

}  // namespace

void local_maxima_on_cpu(call& call, const peak_job& job) {
  const region& samples = job.scores.samples;
  const auto split = work_split::of(call, samples.batch, samples.frame_items(), grain,
                                    samples.height / std::max(min_band_rows, min_band_radii * job.radius));
  const peak_workspace layout{job};
  const std::int64_t workspace_bytes = padded_for_worker(layout.keys() * samples.item_size);
  const std::int64_t frame_words = std::int64_t{layout.row_words} * samples.height;
  const peak_scratch scratch = plan_scratch(call, [&](scratch_plan& plan) {
    return peak_scratch{plan.take<std::byte>(workspace_bytes * split.workers),
                        plan.take<std::uint64_t>(frame_words * samples.batch),
                        plan.take<std::int64_t>(split.pieces())};
  });
  const auto band_of = [&](int frame, int part) {
    return peak_band{frame, static_cast<int>(split.start(part, samples.height)),
                     static_cast<int>(split.start(part + 1, samples.height))};
  };

  for_each_piece(call, split, [&](std::int64_t worker, int frame, int part) {
    scratch.places[split.piece(frame, part)] =
        mark_peaks_in_band(job, band_of(frame, part), scratch.workspaces + worker * workspace_bytes,
                           scratch.marks + frame * frame_words);
  });
  for (int frame = 0; frame < samples.batch; ++frame)
    job.peaks.states()[frame] = {.found = static_cast<std::uint64_t>(split.scan(scratch.places, frame))};
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int frame, int part) {
    list_peaks(job, band_of(frame, part), scratch.marks + frame * frame_words, layout.row_words,
               scratch.places[split.piece(frame, part)]);
  });
}

}  // namespace muster::detail
