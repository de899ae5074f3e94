// Thrust's compactions, reductions, scans and searches.

#include <thrust/binary_search.h>
#include <thrust/copy.h>
#include <thrust/device_vector.h>
#include <thrust/execution_policy.h>
#include <thrust/extrema.h>
#include <thrust/merge.h>
#include <thrust/reduce.h>
#include <thrust/scan.h>
#include <thrust/unique.h>

#include "inputs.cuh"

namespace corpus {
namespace {

constexpr int run_length = 37;
constexpr int runs = (many + run_length - 1) / run_length;

buffer<> run_keys() {
  return buffer<>(tabulate(many, [](int i) { return i / run_length; }));
}
buffer<> ones() { return buffer<>(tabulate(many, all(1))); }

CORRECT(copy_if) {
  const std::vector<int> values = scrambled(many, 1000);
  const thrust::device_vector<int> in(values.begin(), values.end());
  thrust::device_vector<int> out(many);
  const auto end = thrust::copy_if(in.begin(), in.end(), out.begin(), is_odd{});
  std::vector<int> kept(end - out.begin());
  thrust::copy(out.begin(), end, kept.begin());
  return kept == odd_ones(values);
}

CORRECT(reduce_by_key) {
  const buffer<> keys = run_keys();
  const buffer<> names(runs);
  const buffer<> sums(runs);
  thrust::reduce_by_key(thrust::device, keys.get(), keys.get() + many, ones().get(), names.get(), sums.get());
  return names.holds(same) &&
         sums.holds([](int run) { return std::min(run_length, many - run * run_length); });
}

CORRECT(scan_by_key) {
  const buffer<> keys = run_keys();
  const buffer<> ranks(many);
  thrust::exclusive_scan_by_key(thrust::device, keys.get(), keys.get() + many, ones().get(), ranks.get());
  return ranks.holds([](int i) { return i % run_length; });
}

CORRECT(unique) {
  const buffer<> keys = run_keys();
  const int* end = thrust::unique(thrust::device, keys.get(), keys.get() + many);
  return end - keys.get() == runs && starts_with(keys, tabulate(runs, same));
}

CORRECT(max_element) {
  const std::vector<int> values = scrambled(many, 1U << 20);
  const buffer<> in(values);
  const int* largest = thrust::max_element(thrust::device, in.get(), in.get() + many);
  return largest - in.get() == std::ranges::max_element(values) - values.begin();
}

CORRECT(merge) {
  const buffer<> in = counting(many);
  const buffer<> out(2 * many);
  thrust::merge(thrust::device, in.get(), in.get() + many, in.get(), in.get() + many, out.get());
  return out.holds([](int i) { return i / 2; });
}

CORRECT(lower_bound) {
  const buffer<> keys = run_keys();
  const buffer<> sought = counting(runs);
  const buffer<> starts(runs);
  thrust::lower_bound(thrust::device, keys.get(), keys.get() + many, sought.get(), sought.get() + runs,
                      starts.get());
  return starts.holds([](int run) { return run * run_length; });
}

}  // namespace
}  // namespace corpus
