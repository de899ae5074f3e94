#include "muster/vote.hpp"

#include <algorithm>

#include "core/work_split.hpp"
#include "histogram/histogram_paths.hpp"

namespace muster::detail {
namespace {

// 16 MiB of private counters for each thread. Votes for later bins go straight to the shared counts.
constexpr int max_private_bins = 1 << 22;
constexpr std::int64_t grain = 1024;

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
  // Each piece clears and merges all the counters, so a frame has no more pieces than there are threads.
  const auto split = work_split::of(call, input.items.batch, limit, grain, call.threads());
  const int private_bins = std::min(counts.bins(), max_private_bins);
  const std::int64_t worker_bytes = padded_for_worker(private_bins * std::int64_t{sizeof(std::uint32_t)});
  auto* scratch = call.scratch<std::byte>(split.workers * worker_bytes);

  if (!accumulate) zero_counts(call, counts);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int part) {
    if (part == 0 && lost_items(input.states, frame, limit)) {
      counts.row(0, frame)[counts.bins() + bin_counts_view::incomplete_word] = 1;
    }
    const std::int64_t first = split.start(part, input.size(frame));
    thread_ballot votes{reinterpret_cast<std::uint32_t*>(scratch + worker * worker_bytes), private_bins,
                        counts.frame(frame)};
    cast(frame, first, split.start(part + 1, input.size(frame)) - first, votes);
    votes.merge();
  });
}

}  // namespace muster::detail
