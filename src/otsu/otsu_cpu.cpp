#include "histogram/count_rows.hpp"
#include "otsu/otsu_paths.hpp"

namespace muster::detail {

void otsu_on_cpu(const call& call, const otsu_job& job) {
  const int bins = job.counts.bins();
  for_each_count_row(call, job.rows(), bins, [&](std::int64_t row) {
    const std::uint64_t* counts = job.bins_of(row);
    class_sums all{};
    for (int bin = 0; bin < bins; ++bin) all = all + class_sums::of(counts, bin);

    class_sums lower{};
    otsu_split best{};
    for (int bin = 0; bin < bins; ++bin) {
      if (counts[bin] == 0) continue;  // the same split as the last
      lower = lower + class_sums::of(counts, bin);
      best = best + otsu_split::after(bin, lower, all);
    }
    job.write_level(row, all, best);
  });
}

}  // namespace muster::detail
