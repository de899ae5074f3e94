#pragma once

#include <algorithm>
#include <numeric>

#include "../corpus.cuh"

namespace corpus {

// Several of any library's tiles, and part of one more.
inline constexpr int many = 30011;

// The same disorderly values on every run, from 0 to `limit` - 1.
template <class T = int>
std::vector<T> scrambled(int size, unsigned limit) {
  return tabulate<T>(size, [=](unsigned i) { return (i * i * 2654435761U + i * 40503U) / 7 % limit; });
}

template <class T>
std::vector<T> sorted(std::vector<T> values) {
  std::sort(values.begin(), values.end());
  return values;
}

inline std::vector<int> running_sums(std::vector<int> values) {
  std::partial_sum(values.begin(), values.end(), values.begin());
  return values;
}

struct is_odd {
  __host__ __device__ bool operator()(int value) const { return value % 2 == 1; }
};

inline std::vector<int> odd_ones(std::vector<int> values) {
  std::erase_if(values, [](int value) { return value % 2 == 0; });
  return values;
}

template <class T>
bool starts_with(const buffer<T>& out, const std::vector<T>& expected) {
  return std::equal(expected.begin(), expected.end(), out.to_host().begin());
}

}  // namespace corpus
