#pragma once

// Marks a function that runs on the host and, when nvcc compiles it, inside kernels too.
#ifdef __CUDACC__
#define MUSTER_HOST_DEVICE __host__ __device__
#else
#define MUSTER_HOST_DEVICE
#endif

// Goes before a MUSTER_HOST_DEVICE template whose arguments may exist on one side only. nvcc then accepts a
// call from the wrong side and drops it, so this is never for a template that calls a user's function.
#ifdef __NVCC__
#define MUSTER_CALLS_EITHER_SIDE _Pragma("nv_exec_check_disable")
#else
#define MUSTER_CALLS_EITHER_SIDE
#endif

// For loops over arrays that must stay in registers, and for functions that take SIMD vectors.
#ifdef __CUDA_ARCH__
#define MUSTER_UNROLL _Pragma("unroll")
#elif defined(__GNUC__) && !defined(__CUDACC__)
#define MUSTER_UNROLL _Pragma("GCC unroll 32")
#else
#define MUSTER_UNROLL
#endif

#ifdef __GNUC__
#define MUSTER_ALWAYS_INLINE inline __attribute__((always_inline))
#else
#define MUSTER_ALWAYS_INLINE inline
#endif

namespace muster::detail {

// std::min and std::max are host functions.
template <class T>
MUSTER_HOST_DEVICE constexpr T smaller(T a, T b) {
  return b < a ? b : a;
}

template <class T>
MUSTER_HOST_DEVICE constexpr T larger(T a, T b) {
  return a < b ? b : a;
}

template <class T, class Divisor>
MUSTER_HOST_DEVICE constexpr T divide_up(T value, Divisor divisor) {
  return (value + static_cast<T>(divisor) - 1) / static_cast<T>(divisor);
}

}  // namespace muster::detail
