#include <thrust/iterator/counting_iterator.h>
#include <thrust/iterator/transform_iterator.h>

#include <algorithm>
#include <cub/device/device_select.cuh>

#include "frames.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

// Keeping the noise that is below `level` 256ths of its range.
struct share {
  const char* name;
  unsigned level;
  double index_speedup;
  double value_speedup;
};

constexpr share shares[] = {{"0.4%", 1, 3.3, 1.1}, {"4%", 10, 3.3, 1.1}, {"50%", 128, 1.8, 1.0}};

struct is_below {
  std::uint32_t level;

  __host__ __device__ bool operator()(std::uint32_t value) const { return value < level; }
};

struct byte_is_below {
  const std::uint8_t* bytes;
  std::uint32_t level;

  __device__ bool operator()(std::uint32_t index) const { return bytes[index] < level; }
};

struct point_at {
  int width;

  __host__ __device__ point operator()(int index) const { return {index % width, index / width}; }
};

// A list for muster and an array for CUB, to compare.
template <class T>
struct outputs {
  list<T> ours;
  array<T> theirs;
  array<int> their_count;

  outputs(cuda_context& gpu, std::int64_t capacity)
      : ours(gpu, capacity), theirs(gpu, capacity), their_count(gpu, 1) {}

  // CUB's result is already there.
  double check_and_time(cuda_context& gpu, const work_function& run,
                        decltype(call_time)* clock = kernel_time) const {
    check(cudaMemsetAsync(ours.data(), 0, ours.capacity() * sizeof(T), gpu.stream()));
    run();
    const std::int64_t count = download_sync(gpu, their_count).front();
    require(
        std::cmp_equal(ours.states_sync(gpu).front().found, count) &&
            same_bytes_sync(gpu, ours.data(), theirs.data(), count * static_cast<std::int64_t>(sizeof(T))),
        "select");
    return clock(gpu, run);
  }
};

// The faster of CUB's two forms.
double time_cub_indices(cuda_context& gpu, array_view<const std::uint8_t> bytes, unsigned level,
                        const outputs<std::uint32_t>& out) {
  const thrust::counting_iterator<std::uint32_t> indices{0};
  cub_call flagged{gpu, [&](void* scratch, std::size_t& size) {
                     return cub::DeviceSelect::Flagged(
                         scratch, size, indices,
                         thrust::make_transform_iterator(bytes.data(), is_below{level}), out.theirs.data(),
                         out.their_count.data(), bytes.size(), gpu.stream());
                   }};
  cub_call tested{gpu, [&](void* scratch, std::size_t& size) {
                    return cub::DeviceSelect::If(scratch, size, indices, out.theirs.data(),
                                                 out.their_count.data(), bytes.size(),
                                                 byte_is_below{bytes.data(), level}, gpu.stream());
                  }};
  return std::min(kernel_time(gpu, std::ref(flagged)), kernel_time(gpu, std::ref(tested)));
}

double time_cub_values(cuda_context& gpu, array_view<const std::uint32_t> values, is_below test,
                       const outputs<std::uint32_t>& out) {
  cub_call tested{gpu, [&](void* scratch, std::size_t& size) {
                    return cub::DeviceSelect::If(scratch, size, values.data(), out.theirs.data(),
                                                 out.their_count.data(), values.size(), test, gpu.stream());
                  }};
  return kernel_time(gpu, std::ref(tested));
}

void bench_indices(report& results, cuda_context& gpu) {
  const image<std::uint8_t> noise = noise_image<std::uint8_t>(gpu, large_bytes);
  const array_view<const std::uint8_t> bytes = as_array(noise);
  const unaligned_crop<std::uint8_t> crop{gpu, noise};
  const image<std::uint8_t> packed = crop.packed(gpu);
  const outputs<std::uint32_t> out{gpu, bytes.size() / 16 * 9};
  for (const share& kept : shares) {
    const std::string work = std::string{"keeping "} + kept.name;
    const peer cub{"CUB", time_cub_indices(gpu, bytes, kept.level, out)};
    const double time =
        out.check_and_time(gpu, [&] { select_indices(gpu, bytes, out.ours, below(kept.level)); });
    results.add(work, time, cub, {.speedup = kept.index_speedup});
    results.add(work + ", the user's test",
                out.check_and_time(gpu, [&] { select_indices(gpu, bytes, out.ours, is_below{kept.level}); }),
                cub, {.speedup = kept.index_speedup});
    time_cub_indices(gpu, as_array(packed), kept.level, out);
    results.add_crop(
        work, out.check_and_time(gpu, [&] { select_indices(gpu, crop.view(), out.ours, below(kept.level)); }),
        time);
  }
}

void bench_values(report& results, cuda_context& gpu) {
  const image<std::uint32_t> noise = noise_image<std::uint32_t>(gpu, large_values);
  const array_view<const std::uint32_t> values = as_array(noise);
  const unaligned_crop<std::uint32_t> crop{gpu, noise};
  const image<std::uint32_t> packed = crop.packed(gpu);
  const outputs<std::uint32_t> out{gpu, values.size() / 16 * 9};
  for (const share& kept : shares) {
    const std::string work = std::string{"keeping "} + kept.name;
    const is_below test{kept.level << 24};
    const peer cub{"CUB", time_cub_values(gpu, values, test, out)};
    const double time = out.check_and_time(gpu, [&] { select(gpu, values, out.ours, below(test.level)); });
    results.add(work, time, cub, {.speedup = kept.value_speedup});
    results.add(work + ", the user's test",
                out.check_and_time(gpu, [&] { select(gpu, values, out.ours, test); }), cub,
                {.speedup = kept.value_speedup});
    time_cub_values(gpu, as_array(packed), test, out);
    results.add_crop(
        work, out.check_and_time(gpu, [&] { select(gpu, crop.view(), out.ours, below(test.level)); }), time);
  }
}

void bench_points(report& results, cuda_context& gpu, frame_size size) {
  const cv::Mat edges = edges_of(make_frame("camera", size));
  const image<std::uint8_t> mask = upload(gpu, view_of<const std::uint8_t>(edges));
  const outputs<point> out{gpu, as_array(mask).size()};
  cub_call flagged{
      gpu, [&](void* scratch, std::size_t& bytes) {
        const auto points =
            thrust::make_transform_iterator(thrust::counting_iterator<int>{0}, point_at{size.width});
        return cub::DeviceSelect::Flagged(scratch, bytes, points, mask.data(), out.theirs.data(),
                                          out.their_count.data(), as_array(mask).size(), gpu.stream());
      }};
  const peer cub{"CUB", call_time(gpu, std::ref(flagged))};
  const std::string work = std::string{"camera's edges, "} + size.name;
  const double time = out.check_and_time(gpu, [&] { select(gpu, mask, out.ours, nonzero()); }, call_time);
  results.add(work, time, cub);
  const auto is_edge = [pixels = mask.view()] __device__(int x, int y) { return pixels(x, y) != 0; };
  results.add(
      work + ", the user's test of (x, y)",
      out.check_and_time(gpu, [&] { select(gpu, mask.extent(), out.ours, is_edge); }, call_time), cub);

  const unaligned_crop<std::uint8_t> crop{gpu, mask};
  const auto on_crop = [&] { select(gpu, crop.view(), out.ours, nonzero()); };
  on_crop();
  require(out.ours.fetch_sync(gpu) == opencv_points(odd_crop(edges)), work);
  results.add_crop(work, call_time(gpu, on_crop), time);
}

}  // namespace

void bench_select(report& results, cuda_context& gpu) {
  if (results.begin("indices", "32-bit indices of 2³⁰ bytes, kernel time")) bench_indices(results, gpu);
  if (results.begin("values", "Select among 2²⁸ 32-bit values, kernel time")) bench_values(results, gpu);
  if (results.begin("points", "Points of a mask, call time")) {
    bench_points(results, gpu, full_hd);
    bench_points(results, gpu, ultra_hd);
  }
}

}  // namespace muster::bench
