#include "histogram/count_rows.hpp"
#include "percentiles/percentiles_paths.hpp"

namespace muster::detail {

void percentiles_on_cpu(const call& call, const percentiles_job& job) {
  for_each_count_row(call, job.rows(), job.slots(), [&](std::int64_t row) {
    sample_total all{};
    for (int slot = 0; slot < job.slots(); ++slot) all = all + job.samples_in(row, slot);
    if (!job.has_percentiles(row, all)) {
      for (int percent = 0; percent < job.percents; ++percent)
        job.write(row, percent, job.missing_value(row, all));
      return;
    }
    int slot = -1;
    sample_total through{};
    for (int percent = 0; percent < job.percents; ++percent) {
      const std::uint64_t rank = job.rank_of(percent, all);
      while (through.count < rank) through = through + job.samples_in(row, ++slot);
      job.write(row, percent, job.value_of(slot));
    }
  });
}

}  // namespace muster::detail
