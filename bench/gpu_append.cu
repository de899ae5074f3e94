// One kernel that lists the indices of dark pixels, with three ways to add to the list.

#include <algorithm>

#include "gpu.cuh"

namespace muster::bench {
namespace {

constexpr int threads = 256;
constexpr int pixels_per_thread = 16;
constexpr int level = 10;  // keeps 4% of noise

enum class method { plain_atomic, append, block_append };

template <method Method>
__global__ void list_dark_pixels(image_view<const std::uint8_t> pixels, list_view<std::uint32_t> indices) {
  const auto y = static_cast<int>(blockIdx.y);
  const auto first = static_cast<int>(blockIdx.x * threads * pixels_per_thread + threadIdx.x);
  bool keep[pixels_per_thread];
  std::uint32_t candidates[pixels_per_thread];
#pragma unroll
  for (int step = 0; step < pixels_per_thread; ++step) {
    const int x = first + step * threads;
    keep[step] = (x < pixels.width() ? pixels(x, y) : level) < level;
    candidates[step] = y * pixels.width() + x;
  }
  if constexpr (Method == method::block_append) {
    block_append(indices, keep, candidates);
  } else {
#pragma unroll
    for (int step = 0; step < pixels_per_thread; ++step) {
      if (!keep[step]) continue;
      if constexpr (Method == method::append) {
        append(indices, candidates[step]);
      } else {
        indices[atomicAdd(reinterpret_cast<unsigned*>(&indices.states()->found), 1)] = candidates[step];
      }
    }
  }
}

// The same for any order of the same indices.
bin_totals fingerprint_sync(cuda_context& gpu, list_view<std::uint32_t> indices) {
  constexpr int prime = 8191;
  const bin_counts counts{gpu, 2 * prime};
  vote(gpu, indices, counts, [] __device__(std::uint32_t index, ballot& votes) {
    votes.add(index % prime);
    votes.add(prime + index / prime % prime);
  });
  return counts.fetch_sync(gpu);
}

template <method Method>
double check_and_time(cuda_context& gpu, image_view<const std::uint8_t> pixels) {
  const list<std::uint32_t> indices{gpu, std::int64_t{pixels.width()} * pixels.height() / 16};
  select_indices(gpu, pixels, indices, below(level));
  const bin_totals right = fingerprint_sync(gpu, indices);
  check(cudaMemsetAsync(indices.data(), 0, indices.capacity() * sizeof(std::uint32_t), gpu.stream()));
  const auto run = [&] {
    clear(gpu, indices);
    const dim3 grid(detail::divide_up(pixels.width(), threads * pixels_per_thread), pixels.height());
    list_dark_pixels<Method><<<grid, threads, 0, gpu.stream()>>>(pixels, indices);
  };
  run();
  require(fingerprint_sync(gpu, indices) == right, "append");
  return kernel_time(gpu, run);
}

}  // namespace

void bench_append(report& results, cuda_context& gpu) {
  if (!results.begin("append", "Appending 4% of 2³⁰ bytes from the user's kernel, kernel time")) return;
  const image<std::uint8_t> noise = noise_image<std::uint8_t>(gpu, large_bytes);
  const peer plain{"plain `atomicAdd`", check_and_time<method::plain_atomic>(gpu, noise)};
  const double time = check_and_time<method::block_append>(gpu, noise);
  results.add("`block_append`", time, plain, {.speedup = 5});
  results.add_crop("`block_append`",
                   check_and_time<method::block_append>(gpu, unaligned_crop<std::uint8_t>{gpu, noise}.view()),
                   time);
  results.add("`append`", check_and_time<method::append>(gpu, noise), plain);
}

}  // namespace muster::bench
