#include "muster/bin_counts.hpp"

#include <algorithm>
#include <utility>

#include "core/message.hpp"
#include "muster/detail/call.hpp"

namespace muster {
namespace {

std::vector<bin_totals> fetch_rows_sync(context& context, const char* operation,
                                        const bin_counts_view& counts) {
  detail::call{context, operation}.check("the view", counts, counts.channels(), counts.batch());
  std::vector<std::uint64_t> words(detail::checked_item_count(operation, detail::region_of(counts)));
  const bin_counts_view copy{words.data(), memory_kind::host, counts.bins(), counts.channels(),
                             counts.batch()};
  detail::download_region_sync(context, operation, detail::region_of(counts), detail::region_of(copy));

  std::vector<bin_totals> rows;
  for (int frame = 0; frame < copy.batch(); ++frame) {
    for (int channel = 0; channel < copy.channels(); ++channel) {
      const std::uint64_t* first = copy.row(channel, frame);
      const std::uint64_t* extras = first + copy.bins();
      rows.push_back({.counts = {first, extras},
                      .below = extras[bin_counts_view::below_word],
                      .above = extras[bin_counts_view::above_word],
                      .nan = extras[bin_counts_view::nan_word],
                      .incomplete = extras[bin_counts_view::incomplete_word] != 0});
    }
  }
  return rows;
}

bin_totals fetch_only_row_sync(context& context, const char* operation, const bin_counts_view& counts) {
  if (counts.channels() != 1 || counts.batch() != 1) {
    throw error{
        error_code::invalid_argument,
        detail::message(operation, ": the counts have ", counts.channels(), " channels and a batch of ",
                        counts.batch(), "; pick a frame() and a channel(), or use fetch_batch_sync")};
  }
  return std::move(fetch_rows_sync(context, operation, counts).front());
}

void require_complete(const char* operation, const bin_totals& totals) {
  if (totals.incomplete) {
    throw error{error_code::incomplete,
                detail::message(operation,
                                ": the counts were made from a list that had overflowed; give that "
                                "one more capacity, or use fetch_partial_sync")};
  }
}

}  // namespace

bin_totals bin_counts_view::fetch_sync(context& context) const {
  bin_totals totals = fetch_only_row_sync(context, "fetch_sync", *this);
  require_complete("fetch_sync", totals);
  return totals;
}

std::vector<bin_totals> bin_counts_view::fetch_batch_sync(context& context) const {
  std::vector<bin_totals> rows = fetch_rows_sync(context, "fetch_batch_sync", *this);
  for (const bin_totals& totals : rows) require_complete("fetch_batch_sync", totals);
  return rows;
}

bin_totals bin_counts_view::fetch_partial_sync(context& context) const {
  return fetch_only_row_sync(context, "fetch_partial_sync", *this);
}

bin_counts::bin_counts(context& context, int bins, int channels, int batch) {
  detail::call{context, "bin_counts"}.check_bins("the size", bins, channels);
  const bin_counts_view shape{nullptr, context.memory(), bins, channels, batch};
  detail::buffer storage = detail::allocate(context, "bin_counts", detail::region_of(shape));
  const bin_counts_view counts{reinterpret_cast<std::uint64_t*>(storage.get()), context.memory(), bins,
                               channels, batch};
  adopt(counts, std::move(storage));
  clear(context, counts);
}

void clear(context& context, bin_counts_view counts) {
  detail::call{context, "clear"}.check_bins("counts", counts.bins(), counts.channels());
  detail::zero_region(context, "clear", detail::region_of(counts));
}

}  // namespace muster
