// One warm call of each operation, for Nsight Compute to look at. units.py runs this and reads the result.

#include <cuda_profiler_api.h>

#include <iostream>

#include "corner_cases.hpp"
#include "frame_operations.hpp"
#include "gpu.cuh"
#include "muster/adapters/opencv.hpp"

namespace muster::bench {
namespace {

// It tells one call's kernels from those of the next.
__global__ void start_of_call() {}

void profile(cuda_context& gpu, const std::string& name, const work_function& warm_call) {
  std::cout << "profiled: " << name << '\n' << std::flush;
  gpu.sync();
  check(cudaProfilerStart());
  start_of_call<<<1, 1, 0, gpu.stream()>>>();
  warm_call();
  gpu.sync();
  check(cudaProfilerStop());
}

}  // namespace

void profile_calls() {
  cuda_context gpu;
  const auto add = [&](const frame_operation& operation, const frame_shape& shape, const char* variant) {
    profile(gpu, operation.name + variant, operation.checked(gpu, shape).run);
  };
  for (const frame_operation& operation : frame_operations()) add(operation, {ultra_hd}, "");
  for (const char* name : {"equalize", "Otsu and its image", "CLAHE"})
    add(frame_operation_named(name), {.size = ultra_hd, .is_deep = true}, ", 16 bits");
  add(frame_operation_named("shadows"), {.size = ultra_hd, .is_masked = true}, ", masked");

  const cv::Mat board = make_checkerboard(2, full_hd);
  const image<std::uint8_t> pixels = upload(gpu, view_of<const std::uint8_t>(board));
  const list<keypoint> corners{gpu, 1000};
  const auto find = [&] { find_corners(gpu, pixels, corners, tracker_options); };
  find();
  profile(gpu, "1,000 corners, checkerboard 1080p, cells of 2", find);
}

}  // namespace muster::bench
