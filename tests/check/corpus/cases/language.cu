// Correct programs that use the less common parts of the language and its libraries.

#include <cuda_bf16.h>
#include <cuda_fp16.h>

#include <cmath>

#include "../corpus.cuh"

namespace corpus {
namespace {

__host__ __device__ int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
__global__ void recursion(int* out) { out[threadIdx.x] = fibonacci(threadIdx.x % 7); }
CORRECT(recursion) {
  return gives(recursion, {1, 40}, [](int i) { return fibonacci(i % 7); });
}

__device__ int twice(int x) { return 2 * x; }
__device__ int negated(int x) { return -x; }
__device__ int (*operations[2])(int) = {twice, negated};
__global__ void function_pointers(int* out) { out[threadIdx.x] = operations[threadIdx.x % 2](threadIdx.x); }
CORRECT(function_pointers) {
  return gives(function_pointers, {1, 64}, [](int i) { return i % 2 == 0 ? 2 * i : -i; });
}

struct figure {
  __device__ virtual ~figure() {}  // NOLINT(modernize-use-equals-default): nvcc warns of __device__ there
  [[nodiscard]] __device__ virtual int area() const = 0;
};
struct square : figure {
  int side;
  __device__ explicit square(int length) : side(length) {}
  [[nodiscard]] __device__ int area() const override { return side * side; }
};
struct strip : figure {
  int side;
  __device__ explicit strip(int length) : side(length) {}
  [[nodiscard]] __device__ int area() const override { return side; }
};
__global__ void virtual_calls(int* out) {
  __shared__ figure* figures[32];
  const int t = threadIdx.x;
  figures[t] = t % 2 == 0 ? static_cast<figure*>(new square(t)) : new strip(t);
  __syncthreads();
  out[t ^ 1] = figures[t ^ 1]->area();
  delete figures[t ^ 1];
}
CORRECT(virtual_calls) {
  return gives(virtual_calls, {1, 32}, [](int i) { return i % 2 == 0 ? i * i : i; });
}

// The heap may give one thread the memory that another has just freed.
__global__ void device_heap(int* out, int count) {
  int* values = static_cast<int*>(malloc(count * sizeof(int)));
  memset(values, 0, count * sizeof(int));
  values[threadIdx.x % count] = grid_index();
  for (int k = 0; k < count; ++k) out[grid_index()] += values[k];
  free(values);
}
CORRECT(device_heap) { return gives(device_heap, {4, 40}, same, 5); }

struct record {
  int keys[5];
  double weight;
};
__device__ __noinline__ record reversed(record in) {
  record out{{}, in.weight * 2};
  for (int k = 0; k < 5; ++k) out.keys[k] = in.keys[4 - k];
  return out;
}
__global__ void structs_by_value(int* out, record in) {
  const record result = reversed(in);
  out[threadIdx.x] = result.keys[threadIdx.x] * result.weight;
}
CORRECT(structs_by_value) {
  return gives(structs_by_value, {1, 5}, [](int i) { return 5 - i; }, record{{1, 2, 3, 4, 5}, 0.5});
}

__host__ __device__ int by_cases(int i) {
  int value = i;
  for (int step = 0; step < 3; ++step) {
    switch (value % 7) {
      case 0:
        value += 11;
        break;
      case 1:
        value *= 3;
        break;
      case 2:
        value /= 2;
        break;
      case 3:
        value ^= 21;
        break;
      case 4:
        return value;
      case 5:
        value <<= 2;
        break;
      default:
        value -= 1;
    }
  }
  return value;
}
__global__ void jump_table(int* out) { out[threadIdx.x] = by_cases(threadIdx.x); }
CORRECT(jump_table) { return gives(jump_table, {1, 64}, by_cases); }

__global__ void half_maths(int* out, __half* sums) {
  const int t = threadIdx.x;
  const __half2 pair = __hfma2(__floats2half2_rn(t, 1), __float2half2_rn(2), __float2half2_rn(1));
  const __nv_bfloat16 root = hsqrt(__float2bfloat16(16));
  atomicAdd(&sums[t % 2], __high2half(pair));
  __syncthreads();
  out[t] = __half2int_rn(__hmax(__low2half(pair), __float2half(0)) + sums[t % 2]) + __bfloat162int_rn(root);
}
CORRECT(half_maths) {
  return gives(half_maths, {1, 32}, [](int i) { return 2 * i + 1 + 48 + 4; }, zeros<__half>(2));
}

// Large angles take the slow path, with its table and local array.
template <class Real>
__host__ __device__ Real formula(int i) {
  const Real x = Real(0.37) * (i + 1);
  return std::sin(x * 1048576) + std::cos(x) + std::exp(-x) + std::log(x) + std::pow(x, Real(1.5)) +
         std::atan2(x, Real(2)) + std::erf(x) + std::cbrt(x) + std::tanh(x) + std::fmod(x, Real(0.7)) +
         std::lgamma(x);
}
template <class Real>
__global__ void evaluate(Real* out) {
  out[threadIdx.x] = formula<Real>(threadIdx.x);
}
template <class Real>
bool agrees_with_host(Real tolerance) {
  const buffer<Real> out(32);
  evaluate<<<1, 32>>>(out.get());
  const std::vector<Real> values = out.to_host();
  for (int i = 0; i < 32; ++i)
    if (!(std::abs(values[i] - formula<Real>(i)) < tolerance)) return false;
  return true;
}
CORRECT(float_maths) { return agrees_with_host(1e-3F); }
CORRECT(double_maths) { return agrees_with_host(1e-11); }

__managed__ int managed_total;
__global__ void add_to_managed() { atomicAdd(&managed_total, 1); }
CORRECT(managed_variable) {
  managed_total = 5;
  add_to_managed<<<2, 32>>>();
  cudaDeviceSynchronize();
  return managed_total == 69;
}

// No call of the runtime tells of what the host writes here.
__global__ void count_odd(int* out, const int* in) {
  if (in[threadIdx.x] % 2 == 1) atomicAdd(out, 1);
}
CORRECT(written_by_the_host) {
  int* values = nullptr;
  cudaMallocManaged(&values, 64 * sizeof(int));
  for (int i = 0; i < 64; ++i) values[i] = i;
  const bool right = gives(count_odd, {1, 64}, 32, values);
  cudaFree(values);
  return right;
}

}  // namespace
}  // namespace corpus
