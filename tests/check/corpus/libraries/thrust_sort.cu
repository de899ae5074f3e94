// Thrust's two sorts: by radix for plain keys, and by merging when there is a comparator.

#include <thrust/execution_policy.h>
#include <thrust/sort.h>

#include "inputs.cuh"

namespace corpus {
namespace {

CORRECT(radix_sort) {
  const std::vector<int> keys = scrambled(many, 1U << 28);
  const buffer<> data(keys);
  thrust::sort(thrust::device, data.get(), data.get() + many);
  return data.to_host() == sorted(keys);
}

struct by_last_digits {
  __host__ __device__ bool operator()(int a, int b) const { return a % 1000 < b % 1000; }
};

CORRECT(merge_sort) {
  std::vector<int> keys = scrambled(many, 1U << 28);
  const buffer<> data(keys);
  thrust::stable_sort(thrust::device, data.get(), data.get() + many, by_last_digits{});
  std::ranges::stable_sort(keys, by_last_digits{});
  return data.to_host() == keys;
}

}  // namespace
}  // namespace corpus
