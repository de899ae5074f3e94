#pragma once

// For the operations that read a few doubles off each row of counts.

#include <cstdint>

#include "core/message.hpp"
#include "core/work_split.hpp"
#include "muster/detail/call.hpp"

namespace muster::detail {

// A GPU gives each row a block.
inline constexpr std::int64_t most_count_rows = std::int64_t{max_batch} * max_channels;

inline std::int64_t checked_rows(const call& call, const bin_counts_view& counts) {
  call.check("counts", counts, counts.channels(), counts.batch());
  const std::int64_t rows = std::int64_t{counts.batch()} * counts.channels();
  if (rows > most_count_rows) {
    call.fail(error_code::too_large,
              message("counts has ", rows, " channels over all its frames; the most is ", most_count_rows));
  }
  return rows;
}

inline void check_results(const call& call, const char* name, array_view<double> results,
                          std::int64_t needed) {
  call.check(name, region_of(results));
  if (results.size() != needed)
    call.fail(error_code::invalid_argument,
              message(name, " has ", results.size(), " items, but needs ", needed));
}

// Calls visit(row) for each of so many rows of bins, on the CPU's threads.
template <class Visit>
void for_each_count_row(const call& call, std::int64_t rows, int bins, const Visit& visit) {
  constexpr std::int64_t grain = 1 << 15;
  const auto split = work_split::of(call, static_cast<int>(rows), bins, grain, 1);
  for_each_piece(call, split, [&](std::int64_t /*worker*/, int row, int /*part*/) { visit(row); });
}

}  // namespace muster::detail
