#pragma once

// mutate.py puts this before every CUDA source, and routes each barrier and atomic through it. One build then
// holds all the mutants, and MUSTER_MUTANT names the one that is left out.

#include <cuda_runtime.h>

#include <cstdlib>
#include <type_traits>

namespace mutants {
namespace {  // NOLINT(misc-anonymous-namespace-in-header): each source has device code of its own

__device__ int chosen;

const cudaError_t choice_status = [] {
  const char* text = std::getenv("MUSTER_MUTANT");
  const int number = text == nullptr ? 0 : static_cast<int>(std::strtol(text, nullptr, 10));
  return cudaMemcpyToSymbol(chosen, &number, sizeof number);
}();

// What an atomic would do, as a plain read and a plain write.
template <class T, class Change>
__device__ T update(T* word, Change change) {
  const T old = *word;
  *word = change(old);
  return old;
}

template <class T, class Amount>
__device__ T atomic_add(int number, T* word, Amount amount) {
  return chosen == number ? update(word, [&](T old) { return old + amount; }) : atomicAdd(word, amount);
}

template <class T>
__device__ T atomic_or(int number, T* word, std::type_identity_t<T> bits) {
  return chosen == number ? update(word, [&](T old) { return old | bits; }) : atomicOr(word, bits);
}

template <class T>
__device__ T atomic_and(int number, T* word, std::type_identity_t<T> bits) {
  return chosen == number ? update(word, [&](T old) { return old & bits; }) : atomicAnd(word, bits);
}

template <class T>
__device__ T atomic_min(int number, T* word, std::type_identity_t<T> value) {
  return chosen == number ? update(word, [&](T old) { return min(old, value); }) : atomicMin(word, value);
}

template <class T>
__device__ T atomic_max(int number, T* word, std::type_identity_t<T> value) {
  return chosen == number ? update(word, [&](T old) { return max(old, value); }) : atomicMax(word, value);
}

template <class T>
__device__ T atomic_exch(int number, T* word, std::type_identity_t<T> value) {
  return chosen == number ? update(word, [&](T) { return value; }) : atomicExch(word, value);
}

template <class T>
__device__ T atomic_cas(int number, T* word, std::type_identity_t<T> expected,
                        std::type_identity_t<T> value) {
  return chosen == number ? update(word, [&](T old) { return old == expected ? value : old; })
                          : atomicCAS(word, expected, value);
}

template <class T>
__device__ T atomic_inc(int number, T* word, std::type_identity_t<T> limit) {
  return chosen == number ? update(word, [&](T old) { return old >= limit ? 0 : old + 1; })
                          : atomicInc(word, limit);
}

}  // namespace
}  // namespace mutants
