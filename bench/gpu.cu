#include <iostream>
#include <stdexcept>

#include "gpu.cuh"
#include "shapes.hpp"

namespace muster::bench {
namespace {

constexpr int blocks = 4096;
constexpr int threads = 256;

__global__ void do_nothing() {}

// About 50 µs, in which the host enqueues what is to be timed.
__global__ void keep_busy() {
  constexpr long long cycles = 100'000;
  for (const long long start = clock64(); clock64() - start < cycles;) {
  }
}

// SplitMix64's mixing of each word's index.
__global__ void write_noise(std::uint64_t* words, std::int64_t count) {
  for (std::int64_t index = blockIdx.x * threads + threadIdx.x; index < count; index += blocks * threads) {
    std::uint64_t value = (index + 1) * 0x9E37'79B9'7F4A'7C15;
    value = (value ^ value >> 30) * 0xBF58'476D'1CE4'E5B9;
    value = (value ^ value >> 27) * 0x94D0'49BB'1331'11EB;
    words[index] = value ^ value >> 31;
  }
}

__global__ void count_differences(const std::uint8_t* first, const std::uint8_t* second, std::int64_t bytes,
                                  list_view<int> differences) {
  for (std::int64_t index = blockIdx.x * threads + threadIdx.x; index < bytes; index += blocks * threads) {
    if (first[index] != second[index]) append(differences, 0);
  }
}

}  // namespace

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

double call_time(cuda_context& gpu, const work_function& work) {
  return median_time([&] {
    return wall_time([&] {
      work();
      check(cudaStreamSynchronize(gpu.stream()));
    });
  });
}

double kernel_time(cuda_context& gpu, const work_function& work) {
  cudaEvent_t start = nullptr;
  cudaEvent_t stop = nullptr;
  check(cudaEventCreate(&start));
  check(cudaEventCreate(&stop));
  const double time = median_time([&] {
    keep_busy<<<1, 1, 0, gpu.stream()>>>();
    check(cudaEventRecord(start, gpu.stream()));
    work();
    check(cudaEventRecord(stop, gpu.stream()));
    check(cudaEventSynchronize(stop));
    float milliseconds = 0;
    check(cudaEventElapsedTime(&milliseconds, start, stop));
    return milliseconds * 1000.0;
  });
  check(cudaEventDestroy(start));
  check(cudaEventDestroy(stop));
  check(cudaGetLastError());
  return time;
}

void fill_with_noise(cuda_context& gpu, void* data, std::int64_t bytes) {
  write_noise<<<blocks, threads, 0, gpu.stream()>>>(static_cast<std::uint64_t*>(data), bytes / 8);
}

bool same_bytes_sync(cuda_context& gpu, const void* first, const void* second, std::int64_t bytes) {
  const list<int> differences{gpu, 0};
  count_differences<<<blocks, threads, 0, gpu.stream()>>>(
      static_cast<const std::uint8_t*>(first), static_cast<const std::uint8_t*>(second), bytes, differences);
  check(cudaGetLastError());
  return differences.fetch_partial_sync(gpu).found == 0;
}

void bench_gpu(report& results) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  {
    cuda_context gpu{0, stream};
    const auto empty_kernel = [&] { do_nothing<<<1, 1, 0, stream>>>(); };
    std::cout.precision(2);
    std::cout << "An empty kernel: call time " << call_time(gpu, empty_kernel) << " µs, kernel time "
              << kernel_time(gpu, empty_kernel) << " µs\n"
              << std::flush;
    const auto time_of = [&](const work_function& work) { return call_time(gpu, work); };
    bench_pipelines(results, gpu);
    bench_shapes(results, "shapes", "Every operation on frames of every shape, call time", gpu, time_of);
    bench_growth(
        results, "growth", "Ten times the pixels on the GPU, call time",
        [&] { return std::make_unique<cuda_context>(0, stream); }, time_of);
    bench_histograms(results, gpu);
    bench_select(results, gpu);
    bench_append(results, gpu);
    bench_rows(results, gpu);
    bench_fast(results, gpu);
    bench_corners(results, gpu);
    bench_keypoint_lists(results, gpu);
    bench_contrast(results, gpu);
    bench_edges(results, gpu);
    bench_lines(results, gpu);
    bench_segments(results, gpu);
    bench_circles(results, gpu);
    bench_shadows(results, gpu);
  }
  check(cudaStreamDestroy(stream));
}

}  // namespace muster::bench
