#include <algorithm>
#include <cub/device/device_histogram.cuh>
#include <opencv2/core.hpp>

#ifdef MUSTER_BENCH_HAS_NPP
#include <nppi_statistics_functions.h>
#endif

#include "frames.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

constexpr int byte_bins = 256;

// The least that any pass over the bytes can cost. The store never happens, but the compiler can't know.
__global__ void read_all(const uint4* words, std::int64_t count, unsigned* sink) {
  constexpr int in_flight = 4;
  const std::int64_t first = std::int64_t{blockIdx.x} * blockDim.x * in_flight + threadIdx.x;
  unsigned mixed = 0;
#pragma unroll
  for (int step = 0; step < in_flight; ++step) {
    const uint4 word = first + step * blockDim.x < count ? words[first + step * blockDim.x] : uint4{};
    mixed += word.x ^ word.y ^ word.z ^ word.w;
  }
  if (mixed == 1 && sink != nullptr) *sink = mixed;
}

// muster and CUB, set up for one packed image over its type's whole range, and checked against each other.
template <class T>
class rivals {
 public:
  rivals(cuda_context& gpu, const image<T>& pixels, int bins)
      : gpu_(gpu),
        pixels_(pixels),
        counts_(gpu, bins),
        cub_counts_(gpu, bins),
        cub_(gpu, [&gpu, &pixels, bins, output = cub_counts_.data()](void* scratch, std::size_t& bytes) {
          return cub::DeviceHistogram::HistogramEven(scratch, bytes, pixels.data(), output, bins + 1, 0,
                                                     1 << 8 * sizeof(T),
                                                     static_cast<int>(as_array(pixels).size()), gpu.stream());
        }) {
    cub_();
    require_same(pixels);
  }

  // `same_pixels` may lie differently in memory.
  void require_same(image_view<const T> same_pixels) {
    histogram(gpu_, same_pixels, counts_);
    require(std::ranges::equal(counts_.fetch_sync(gpu_).counts, download_sync(gpu_, cub_counts_)),
            "histogram");
  }

  [[nodiscard]] work_function muster() {
    return [this] { histogram(gpu_, pixels_, counts_); };
  }
  [[nodiscard]] work_function cub() { return std::ref(cub_); }

 private:
  cuda_context& gpu_;
  const image<T>& pixels_;
  bin_counts counts_;
  array<unsigned> cub_counts_;
  cub_call cub_;
};

template <class T>
double time_crop(cuda_context& gpu, const image<T>& pixels, int bins, decltype(call_time)* clock) {
  const unaligned_crop<T> crop{gpu, pixels};
  const image<T> packed = crop.packed(gpu);
  rivals<T>{gpu, packed, bins}.require_same(crop.view());
  const bin_counts counts{gpu, bins};
  return clock(gpu, [&] { histogram(gpu, crop.view(), counts); });
}

#ifdef MUSTER_BENCH_HAS_NPP
std::optional<peer> time_npp(cuda_context& gpu, const image<std::uint8_t>& pixels, const cv::Mat& frame) {
  cudaDeviceProp device{};
  check(cudaGetDeviceProperties(&device, gpu.device()));
  const NppStreamContext where{gpu.stream(),
                               gpu.device(),
                               device.multiProcessorCount,
                               device.maxThreadsPerMultiProcessor,
                               device.maxThreadsPerBlock,
                               device.sharedMemPerBlock,
                               device.major,
                               device.minor,
                               cudaStreamNonBlocking,
                               0};
  const NppiSize size{pixels.width(), pixels.height()};
  std::size_t bytes = 0;
  require(nppiHistogramEvenGetBufferSize_8u_C1R_Ctx(size, byte_bins + 1, &bytes, where) == NPP_SUCCESS,
          "NPP's scratch");
  const array<Npp8u> scratch{gpu, static_cast<std::int64_t>(bytes)};
  const array<Npp32s> counts{gpu, byte_bins};
  const auto run = [&] {
    nppiHistogramEven_8u_C1R_Ctx(pixels.data(), pixels.width(), size, counts.data(), byte_bins + 1, 0,
                                 byte_bins, scratch.data(), where);
  };
  run();
  require(
      std::ranges::equal(download_sync(gpu, counts), opencv_histogram(frame),
                         [](Npp32s theirs, std::uint64_t right) { return std::cmp_equal(theirs, right); }),
      "NPP's histogram");
  return peer{"NPP", call_time(gpu, run)};
}
#else
std::optional<peer> time_npp(cuda_context& /*gpu*/, const image<std::uint8_t>& /*pixels*/,
                             const cv::Mat& /*frame*/) {
  return {};
}
#endif

void bench_frames(report& results, cuda_context& gpu) {
  for (const auto& [size, most_time] : {std::pair{full_hd, 13.7}, std::pair{ultra_hd, 16.8}}) {
    for (const std::string content : {"camera", "rocket", "noise", "constant"}) {
      const cv::Mat frame = make_frame(content, size);
      const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(frame));
      rivals<std::uint8_t> both{gpu, pixels, byte_bins};
      const std::string work = content + " " + size.name;
      results.add(work + ", kernel time", kernel_time(gpu, both.muster()),
                  peer{"CUB", kernel_time(gpu, both.cub())}, {.speedup = 1});
      const double time = call_time(gpu, both.muster());
      results.add(work + ", call time", time, time_npp(gpu, pixels, frame), {.time = most_time});
      if (content == "camera")
        results.add_crop(work + ", call time", time_crop(gpu, pixels, byte_bins, call_time), time);
    }
  }
}

// Forms that have no target, on a 4K frame.
void bench_other_forms(report& results, cuda_context& gpu) {
  const cv::Mat gray = make_frame("camera", ultra_hd);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(gray));
  const bin_counts counts{gpu, byte_bins};
  const auto add = [&](const std::string& work, const bin_counts_view& checked,
                       const std::vector<std::uint64_t>& right, const work_function& run) {
    run();
    require(checked.fetch_sync(gpu).counts == right, work);
    results.add("camera 4K, " + work + ", call time", call_time(gpu, run));
  };

  const cv::Mat dark = gray < 128;
  const image<std::uint8_t> mask = upload(gpu, view_of<const std::uint8_t>(dark));
  add("masked", counts, opencv_histogram(gray, 0, dark),
      [&] { histogram(gpu, pixels, counts, {.mask = mask}); });

  cv::Mat colour;
  cv::merge(std::vector<cv::Mat>{gray, gray / 2, 255 - gray}, colour);
  const auto colours = upload(gpu, view_of<const pixel<std::uint8_t, 3>>(colour));
  const bin_counts channels{gpu, byte_bins, 3};
  add("3 channels", channels.channel(2), opencv_histogram(colour, 2),
      [&] { histogram(gpu, colours, channels); });

  cv::Mat real;
  gray.convertTo(real, CV_32F, 1.0 / byte_bins);
  const image<float> floats = upload(gpu, view_of<const float>(real));
  add("float", counts, opencv_histogram(gray), [&] { histogram(gpu, floats, counts, {.range = {{0, 1}}}); });

  const auto own_bin = [] __device__(std::uint8_t value, ballot& votes) { votes.add(value); };
  add("by `vote`", counts, opencv_histogram(gray), [&] { vote(gpu, pixels, counts, own_bin); });
}

void bench_large(report& results, cuda_context& gpu) {
  for (const std::string content : {"noise", "constant", "camera"}) {
    const image<std::uint8_t> pixels = noise_image<std::uint8_t>(gpu, large_bytes);
    if (content != "noise") {
      // Mirror tiling repeats every 1,024 rows.
      constexpr int period = 1024;
      const cv::Mat band = make_frame(content, {"", pixels.width(), period});
      for (int y = 0; y < pixels.height(); y += period) {
        upload(gpu, view_of<const std::uint8_t>(band), pixels.crop(0, y, pixels.width(), period));
      }
    }
    rivals<std::uint8_t> both{gpu, pixels, byte_bins};
    const double time = kernel_time(gpu, both.muster());
    const double read_time = kernel_time(gpu, [&] {
      const std::int64_t count = pixels.frame_stride() / 16;
      read_all<<<static_cast<unsigned>(count / 1024), 256, 0, gpu.stream()>>>(
          reinterpret_cast<const uint4*>(pixels.data()), count, nullptr);
    });
    results.add(content, time, peer{"a plain read", read_time}, {.speedup = 0.95});
    results.add(content, time, peer{"CUB", kernel_time(gpu, both.cub())});
    results.add_crop(content, time_crop(gpu, pixels, byte_bins, kernel_time), time);
  }
}

void bench_wide(report& results, cuda_context& gpu) {
  const image<std::uint16_t> pixels = noise_image<std::uint16_t>(gpu, large_values);
  const image<std::uint16_t> flat{gpu, large_values};
  check(cudaMemsetAsync(flat.data(), 1, flat.frame_stride(), gpu.stream()));
  for (const auto& [bins, speedup] : {std::pair{1024, 10.0}, std::pair{4096, 10.0}, std::pair{65536, 6.0}}) {
    rivals<std::uint16_t> both{gpu, pixels, bins};
    const std::string work = std::to_string(bins) + " bins, noise";
    const double time = kernel_time(gpu, both.muster());
    results.add(work, time, peer{"CUB", kernel_time(gpu, both.cub())}, {.speedup = speedup});
    results.add_crop(work, time_crop(gpu, pixels, bins, kernel_time), time);
    rivals<std::uint16_t> on_flat{gpu, flat, bins};
    results.add(std::to_string(bins) + " bins, constant", kernel_time(gpu, on_flat.muster()),
                peer{"CUB", kernel_time(gpu, on_flat.cub())});
  }
}

}  // namespace

void bench_histograms(report& results, cuda_context& gpu) {
  if (results.begin("histogram-frames", "Byte histogram of a frame")) {
    bench_frames(results, gpu);
    bench_other_forms(results, gpu);
  }
  if (results.begin("histogram-large", "Histogram of 2³⁰ bytes, kernel time")) bench_large(results, gpu);
  if (results.begin("histogram-wide", "Histogram of 2²⁸ 16-bit values, kernel time"))
    bench_wide(results, gpu);
}

}  // namespace muster::bench
