// How a cuda_context gets on with the CUDA runtime around it.

#include <cuda_runtime.h>

#include <algorithm>
#include <future>

#include "muster/select.hpp"
#include "support/backends.hpp"
#include "support/expect.hpp"
#include "support/streams.hpp"

namespace muster::tests {
namespace {

const std::vector<int> numbers{5, 0, 6, 0, 7};
const std::vector<int> nonzero_numbers{5, 6, 7};

// Allocates, uploads, grows scratch, waits and frees.
std::vector<int> keep_nonzero(context& context) {
  const array<int> input = upload(context, host_view(numbers));
  const list<int> output{context, 5};
  select(context, input, output, nonzero());
  return output.fetch_sync(context);
}

using pinned_numbers = std::unique_ptr<int, cudaError_t (*)(void*)>;

pinned_numbers pin_numbers() {
  void* data = nullptr;
  require_success(cudaMallocHost(&data, numbers.size() * sizeof(int)));
  std::ranges::copy(numbers, static_cast<int*>(data));
  return {static_cast<int*>(data), cudaFreeHost};
}

using CudaContext = cuda_test;

TEST_F(CudaContext, DescribesItsDevice) {
  cudaDeviceProp properties{};
  require_success(cudaGetDeviceProperties(&properties, gpu().device()));
  const cuda_device device = cuda_devices().at(0);
  EXPECT_EQ(device.name, properties.name);
  EXPECT_EQ(device.compute_capability, properties.major * 10 + properties.minor);
  EXPECT_EQ(device.memory_bytes, properties.totalGlobalMem);
  EXPECT_EQ(gpu().memory(), memory_kind::device);
}

TEST_F(CudaContext, LeavesTheCallersDeviceCurrent) {
  const std::vector<cuda_device> devices = cuda_devices();
  if (devices.size() < 2) GTEST_SKIP() << "it needs two GPUs";
  cuda_context second{devices[1].index};
  EXPECT_TRUE(same_items(keep_nonzero(second), nonzero_numbers));
  EXPECT_ERROR(invalid_argument, array<int>{second, -1});
  int current = -1;
  require_success(cudaGetDevice(&current));
  EXPECT_EQ(current, 0);
}

TEST_F(CudaContext, RefusesToWaitOrAllocateDuringCaptureWithoutRuiningIt) {
  const list<int> items{gpu(), 5};
  const bin_counts counts{gpu(), 5};
  upload(gpu(), host_view(numbers), items);
  const graph captured{gpu(), [&] {
                         EXPECT_ERROR(capture, gpu().sync());
                         EXPECT_ERROR(capture, items.fetch_sync(gpu()));
                         EXPECT_ERROR(capture, counts.fetch_sync(gpu()));
                         EXPECT_ERROR(capture, list<int>{gpu(), 5});
                         clear(gpu(), items);
                       }};
  EXPECT_TRUE(same_items(items.fetch_sync(gpu()), numbers));
  captured.replay();
  EXPECT_TRUE(items.fetch_sync(gpu()).empty());
}

TEST_F(CudaContext, GrowsDuringCaptureIfAllowed) {
  const std::unique_ptr<cuda_context> cold = make_context_with_own_stream();
  const array<int> input = upload(*cold, host_view(numbers));
  const list<int> output{*cold, 5};
  const auto enqueue = [&] { select(*cold, input, output, nonzero()); };
  const graph refused{*cold, [&] { EXPECT_ERROR(capture, enqueue()); }};

  cold->allow_allocation_in_capture();
  const graph captured{*cold, [&] {
                         enqueue();
                         EXPECT_ERROR(capture, cold->sync());
                       }};
  captured.replay();
  EXPECT_TRUE(same_items(output.fetch_sync(*cold), nonzero_numbers));
}

TEST_F(CudaContext, MovesToAnotherStreamWithItsScratch) {
  cuda_context moving;
  keep_nonzero(moving);
  const std::size_t scratch = moving.scratch_bytes();
  const array<int> input = upload(gpu(), host_view(numbers));
  const list<int> output{gpu(), 5};

  moving.set_stream(gpu().stream());
  EXPECT_EQ(moving.stream(), gpu().stream());
  const graph captured{gpu(), [&] { select(moving, input, output, nonzero()); }};
  EXPECT_TRUE(output.fetch_sync(gpu()).empty());
  captured.replay();
  EXPECT_TRUE(same_items(output.fetch_sync(gpu()), nonzero_numbers));
  EXPECT_EQ(moving.scratch_bytes(), scratch);
}

TEST_F(CudaContext, WorksWhileAnotherThreadCaptures) {
  const std::unique_ptr<cuda_context> other = make_context_with_own_stream();
  keep_nonzero(*other);
  const list<int> items{gpu(), 5};
  upload(gpu(), host_view(numbers), items);

  std::vector<int> others_result;
  const graph captured{gpu(), [&] {
                         others_result =
                             std::async(std::launch::async, [&] { return keep_nonzero(*other); }).get();
                         clear(gpu(), items);
                       }};
  captured.replay();
  EXPECT_TRUE(same_items(others_result, nonzero_numbers));
  EXPECT_TRUE(items.fetch_sync(gpu()).empty());
}

TEST_F(CudaContext, CapturedUploadReadsPinnedMemoryAtEachReplay) {
  const pinned_numbers pinned = pin_numbers();
  const list<int> items{gpu(), 5};
  const graph captured{gpu(), [&] { upload(gpu(), array_view{pinned.get(), memory_kind::host, 3}, items); }};
  for (const int first : {8, 9}) {
    *pinned = first;
    captured.replay();
    EXPECT_TRUE(same_items(items.fetch_sync(gpu()), {first, 0, 6}));
  }
}

TEST_F(CudaContext, UnifiedMemoryServesBothBackEnds) {
  const pinned_numbers pinned = pin_numbers();
  cpu_context cpu;
  for (muster::context* each : std::array<muster::context*, 2>{&gpu(), &cpu}) {
    const list<int> output{*each, 5};
    select(*each, array_view{pinned.get(), memory_kind::unified, 5}, output, nonzero());
    EXPECT_TRUE(same_items(output.fetch_sync(*each), nonzero_numbers));
  }
}

}  // namespace
}  // namespace muster::tests
