#include "muster/vote.hpp"

#include <algorithm>

#include "histogram/histogram_paths.hpp"

namespace muster::detail {
namespace {

// 16 MiB of private counters for each thread. Votes for later bins go straight to the shared counts.
constexpr int max_private_bins = 1 << 22;
constexpr std::int64_t min_items_per_task = 1024;

class thread_ballot : public ballot {
 public:
  thread_ballot(std::uint32_t* counters, int counter_count, const bin_counts_view& counts)
      : ballot(counters, counter_count, 1, counts) {
    clear_share(0, 1);
  }

  void merge() { merge_share(0, 1); }
};

}  // namespace

void check_vote(const call& call, const raw_source& input, const bin_counts_view& counts) {
  call.check("counts", counts, 1, input.items.batch);
  check_apart(call, "counts", region_of(counts), input);
}

void vote_on_cpu(call& call, const raw_source& input, const bin_counts_view& counts, bool accumulate,
                 cast_function cast) {
  const std::int64_t limit = input.items.frame_items();
  const int batch = input.items.batch;
  const std::int64_t parts_per_frame =
      std::clamp<std::int64_t>(limit / min_items_per_task, 1, divide_up(call.threads(), std::max(batch, 1)));
  const std::int64_t parts = parts_per_frame * batch;
  const std::int64_t workers = std::min<std::int64_t>(parts, call.threads());
  const int private_bins = std::min(counts.bins(), max_private_bins);
  // Padded, so that no two workers write to one cache line.
  const std::int64_t stride =
      private_bins + static_cast<std::int64_t>(buffer_alignment / sizeof(std::uint32_t));
  auto* counters = call.scratch<std::uint32_t>(workers * stride);

  if (!accumulate) zero_counts(call, counts);
  call.parallel_for(workers, [&](std::int64_t worker) {
    for (std::int64_t task = worker; task < parts; task += workers) {
      const auto frame = static_cast<int>(task / parts_per_frame);
      const std::int64_t part = task % parts_per_frame;
      if (part == 0 && lost_items(input.states, frame, limit)) {
        counts.row(0, frame)[counts.bins() + bin_counts_view::incomplete_word] = 1;
      }
      const std::int64_t first = input.size(frame) * part / parts_per_frame;
      const std::int64_t end = input.size(frame) * (part + 1) / parts_per_frame;
      thread_ballot votes{counters + worker * stride, private_bins, counts.frame(frame)};
      cast(frame, first, end - first, votes);
      votes.merge();
    }
  });
}

}  // namespace muster::detail
