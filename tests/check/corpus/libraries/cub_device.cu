// CUB's algorithms for a whole device.

#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>

#include "inputs.cuh"

namespace corpus {
namespace {

// Calls `algorithm` once for the size of its scratch memory, and again to run.
template <class Algorithm>
bool runs(Algorithm algorithm) {
  std::size_t bytes = 0;
  if (algorithm(nullptr, bytes) != cudaSuccess) return false;
  const buffer<char> scratch(bytes);
  return algorithm(scratch.get(), bytes) == cudaSuccess && cudaDeviceSynchronize() == cudaSuccess;
}

CORRECT(select_if) {
  const std::vector<int> values = scrambled(many, 1000);
  const std::vector<int> expected = odd_ones(values);
  const buffer<> in(values);
  const buffer<> out(many);
  const buffer<> count(1);
  const auto select = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceSelect::If(scratch, bytes, in.get(), out.get(), count.get(), many, is_odd{});
  };
  return runs(select) && count.holds(static_cast<int>(expected.size())) && starts_with(out, expected);
}

CORRECT(histogram) {
  const auto pixels = scrambled<unsigned char>(many, 256);
  const buffer<unsigned char> in(pixels);
  const buffer<> bins(256);
  const auto count = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceHistogram::HistogramEven(scratch, bytes, in.get(), bins.get(), 257, 0, 256, many);
  };
  return runs(count) && bins.holds([&](int bin) { return std::count(pixels.begin(), pixels.end(), bin); });
}

CORRECT(scan) {
  const std::vector<int> values = scrambled(many, 1000);
  const buffer<> in(values);
  const buffer<> out(many);
  const auto scan = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceScan::InclusiveSum(scratch, bytes, in.get(), out.get(), many);
  };
  return runs(scan) && out.to_host() == running_sums(values);
}

CORRECT(reduce) {
  const std::vector<int> values = scrambled(many, 1000);
  const buffer<> in(values);
  const buffer<> total(1);
  const auto sum = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceReduce::Sum(scratch, bytes, in.get(), total.get(), many);
  };
  return runs(sum) && total.holds(running_sums(values).back());
}

// Few keys are sorted by one block, with another kernel.
bool sorts_pairs(int size) {
  const std::vector<int> keys = scrambled(size, 1U << 28);
  const buffer<> keys_in(keys);
  const buffer<> places_in = counting(size);
  const buffer<> keys_out(size);
  const buffer<> places_out(size);
  const auto sort = [&](void* scratch, std::size_t& bytes) {
    return cub::DeviceRadixSort::SortPairs(scratch, bytes, keys_in.get(), keys_out.get(), places_in.get(),
                                           places_out.get(), size);
  };
  std::vector<int> places = tabulate(size, same);
  std::ranges::stable_sort(places, [&](int a, int b) { return keys[a] < keys[b]; });
  return runs(sort) && keys_out.to_host() == sorted(keys) && places_out.to_host() == places;
}
CORRECT(radix_sort) { return sorts_pairs(many); }
CORRECT(radix_sort_of_one_tile) { return sorts_pairs(1000); }

}  // namespace
}  // namespace corpus
