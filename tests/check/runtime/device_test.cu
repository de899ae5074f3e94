// Launches, and each kind of memory as a kernel sees it.

#include <cooperative_groups.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdio>

#include "support.hpp"

namespace muster::tests {
namespace {

integers counting(int count) {
  integers values(count);
  std::ranges::generate(values, [next = 0]() mutable { return next++; });
  return values;
}

struct mixed_arguments {
  char small;
  double wide;
};

__global__ void add_arguments(char first, mixed_arguments second, short third, int* sum) {
  *sum = first + second.small + static_cast<int>(second.wide) + third;
}

__global__ void __launch_bounds__(256) use_shared(int* result, int index) {
  extern __shared__ int dynamic[];
  if (threadIdx.x == 0) dynamic[index] = index;
  __syncthreads();  // thread 0 has written
  if (threadIdx.x == 1) *result = dynamic[index];
}

__global__ void pass_between_blocks(int* values) {
  const unsigned block = blockIdx.x;
  const int next = values[(block + 1) % gridDim.x];
  cooperative_groups::this_grid().sync();  // all have read before any writes
  if (threadIdx.x == 0) values[block] = next;
}

__global__ void greet(int number) { printf("%s %d %.1f\n", "hello", number, 0.5); }

TEST(Launches, LayOutArgumentsByTheirAlignment) {
  const device_integers sum;
  add_arguments<<<1, 1>>>(1, {20, 300.0}, 4000, sum.data());
  EXPECT_EQ(sum.read(), integers{4321});
}

TEST(Launches, FailWithAnErrorThatIsFetchedOnce) {
  const device_integers result;
  const auto error_of = [&](dim3 grid, dim3 block) {
    use_shared<<<grid, block, sizeof(int)>>>(result.data(), 0);
    const cudaError_t peeked = cudaPeekAtLastError();
    EXPECT_EQ(cudaGetLastError(), peeked);
    EXPECT_CUDA(cudaGetLastError());
    return peeked;
  };
  EXPECT_EQ(error_of(0, 32), cudaErrorInvalidValue);
  EXPECT_EQ(error_of({1, 65536}, 32), cudaErrorInvalidValue);
  EXPECT_EQ(error_of(1, {1, 1, 65}), cudaErrorInvalidValue);
  EXPECT_EQ(error_of(1, 1025), cudaErrorInvalidValue);
  EXPECT_EQ(error_of(1, 257), cudaErrorInvalidValue);
  EXPECT_CUDA(error_of(1, 256));
  EXPECT_STREQ(cudaGetErrorName(cudaErrorInvalidValue), "cudaErrorInvalidValue");
}

TEST(Launches, NeedLeaveForMoreThan48KilobytesOfSharedMemory) {
  constexpr int bytes = 60 * 1024;
  constexpr int last = bytes / sizeof(int) - 1;
  const device_integers result;
  int blocks = 0;
  use_shared<<<1, 2, bytes>>>(result.data(), last);
  EXPECT_EQ(cudaGetLastError(), cudaErrorInvalidValue);
  ASSERT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 2, bytes));
  EXPECT_EQ(blocks, 0);
  EXPECT_CUDA_ERROR(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, 1 << 20),
                    cudaErrorInvalidValue);
  ASSERT_CUDA(cudaFuncSetAttribute(use_shared, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes));
  use_shared<<<1, 2, bytes>>>(result.data(), last);
  EXPECT_EQ(result.read(), integers{last});

  cudaFuncAttributes attributes{};
  cudaDeviceProp device{};
  ASSERT_CUDA(cudaFuncGetAttributes(&attributes, use_shared));
  ASSERT_CUDA(cudaGetDeviceProperties(&device, 0));
  ASSERT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, use_shared, 2, bytes));
  EXPECT_EQ(attributes.ptxVersion, 90);
  EXPECT_EQ(attributes.maxThreadsPerBlock, 256);
  EXPECT_EQ(attributes.maxDynamicSharedSizeBytes, bytes);
  EXPECT_EQ(blocks, device.sharedMemPerMultiprocessor / (bytes + device.reservedSharedMemPerBlock));
}

TEST(Launches, CooperativeOnesSynchroniseTheGridAndMustFit) {
  const device_integers values{counting(5)};
  int* data = values.data();
  std::array<void*, 1> arguments{static_cast<void*>(&data)};
  for (int time = 0; time < 2; ++time)
    ASSERT_CUDA(cudaLaunchCooperativeKernel(pass_between_blocks, 5, 64, arguments.data()));
  EXPECT_EQ(values.read(), (integers{2, 3, 4, 0, 1}));

  int blocks = 0;
  int multiprocessors = 0;
  ASSERT_CUDA(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, pass_between_blocks, 64, 0));
  ASSERT_CUDA(cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, 0));
  EXPECT_CUDA_ERROR(
      cudaLaunchCooperativeKernel(pass_between_blocks, blocks * multiprocessors + 1, 64, arguments.data()),
      cudaErrorCooperativeLaunchTooLarge);
}

TEST(Launches, PrintToStandardOutput) {
  testing::internal::CaptureStdout();
  greet<<<1, 1>>>(7);
  const cudaError_t status = cudaDeviceSynchronize();
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "hello 7 0.5\n");
  EXPECT_CUDA(status);
}

__constant__ int weights[3] = {1, 2, 3};
__device__ int weighted_sum = -1;
__managed__ int managed_factor = 2;

__global__ void weigh() {
  weighted_sum = managed_factor * (100 * weights[0] + 10 * weights[1] + weights[2]);
  ++managed_factor;
}

TEST(Memory, VariablesHaveTheirFirstValuesAndTakeNewOnes) {
  const int four = 4;
  int sum = 0;
  std::size_t bytes = 0;
  ASSERT_CUDA(cudaMemcpyToSymbol(weights, &four, sizeof four, sizeof(int)));
  weigh<<<1, 1>>>();
  ASSERT_CUDA(cudaMemcpyFromSymbol(&sum, weighted_sum, sizeof sum));
  EXPECT_EQ(sum, 286);
  EXPECT_EQ(managed_factor, 3);
  ASSERT_CUDA(cudaGetSymbolSize(&bytes, weights));
  EXPECT_EQ(bytes, sizeof weights);
  EXPECT_CUDA_ERROR(cudaGetSymbolSize(&bytes, four), cudaErrorInvalidSymbol);

  ASSERT_CUDA(cudaDeviceReset());
  ASSERT_CUDA(cudaMemcpyFromSymbol(&sum, weighted_sum, sizeof sum));
  EXPECT_EQ(sum, -1);
  EXPECT_EQ(managed_factor, 3);
}

cudaMemoryType type_of(const void* pointer) {
  cudaPointerAttributes attributes{};
  EXPECT_CUDA(cudaPointerGetAttributes(&attributes, pointer));
  return attributes.type;
}

TEST(Memory, KernelsReachPinnedRegisteredAndManagedMemory) {
  const pinned_integer pinned{1};
  integers registered{2};
  int* mapped = nullptr;
  int* managed = nullptr;
  ASSERT_CUDA(cudaHostRegister(registered.data(), sizeof(int), cudaHostRegisterMapped));
  EXPECT_CUDA_ERROR(cudaHostRegister(registered.data(), sizeof(int), 0),
                    cudaErrorHostMemoryAlreadyRegistered);
  ASSERT_CUDA(cudaHostGetDevicePointer(&mapped, registered.data(), 0));
  ASSERT_CUDA(cudaMallocManaged(&managed, sizeof(int)));
  *managed = 3;
  ASSERT_CUDA(cudaMemPrefetchAsync(managed, sizeof(int), {cudaMemLocationTypeDevice, 0}, 0));
  for (int* value : {pinned.data(), mapped, managed}) append_digit(value, 9);
  ASSERT_CUDA(cudaDeviceSynchronize());
  EXPECT_EQ((integers{*pinned.data(), registered[0], *managed}), (integers{19, 29, 39}));

  // Its neighbour on the heap is still ordinary memory.
  const device_integers copied{integers{4}};
  EXPECT_EQ(copied.read(), integers{4});
  EXPECT_EQ(type_of(copied.data()), cudaMemoryTypeDevice);
  EXPECT_EQ(type_of(managed), cudaMemoryTypeManaged);
  EXPECT_EQ(type_of(registered.data()), cudaMemoryTypeHost);
  ASSERT_CUDA(cudaHostUnregister(registered.data()));
  EXPECT_EQ(type_of(registered.data()), cudaMemoryTypeUnregistered);
  EXPECT_CUDA_ERROR(cudaHostUnregister(registered.data()), cudaErrorHostMemoryNotRegistered);
  ASSERT_CUDA(cudaFree(managed));
}

TEST(Memory, RunsOutAtTheDevicesSize) {
  std::size_t free_bytes = 0;
  std::size_t total_bytes = 0;
  void* pointer = &free_bytes;
  ASSERT_CUDA(cudaMemGetInfo(&free_bytes, &total_bytes));
  EXPECT_CUDA_ERROR(cudaMalloc(&pointer, total_bytes + 1), cudaErrorMemoryAllocation);
  EXPECT_CUDA(cudaMalloc(&pointer, 0));
  EXPECT_EQ(pointer, nullptr);
  EXPECT_CUDA_ERROR(cudaSetDevice(64), cudaErrorInvalidDevice);
}

TEST(Memory, APoolCountsWhatIsAllocatedInStreams) {
  cudaMemPoolProps properties{};
  properties.allocType = cudaMemAllocationTypePinned;
  properties.location = {cudaMemLocationTypeDevice, 0};
  owned<cudaMemPool_t, cudaMemPoolDestroy> pool;
  const stream only;
  const pinned_integer result;
  int* value = nullptr;
  std::uint64_t used = 0;
  ASSERT_CUDA(cudaMemPoolCreate(&pool.handle, &properties));
  ASSERT_CUDA(cudaMallocAsync(&value, 1024, pool, only));
  ASSERT_CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  EXPECT_EQ(used, 1024);
  ASSERT_CUDA(cudaMemsetAsync(value, 0, sizeof(int), only));
  append_digit(value, 8, only);
  ASSERT_CUDA(cudaMemcpyAsync(result.data(), value, sizeof(int), cudaMemcpyDeviceToHost, only));
  ASSERT_CUDA(cudaFreeAsync(value, only));
  ASSERT_CUDA(cudaStreamSynchronize(only));
  ASSERT_CUDA(cudaMemPoolGetAttribute(pool, cudaMemPoolAttrUsedMemCurrent, &used));
  EXPECT_EQ(used, 0);
  EXPECT_EQ(*result.data(), 8);
}

TEST(Memory, PitchedCopiesMoveOnlyTheirBox) {
  constexpr std::size_t row = 3 * sizeof(int);
  const cudaExtent whole{row, 2, 2};
  cudaPitchedPtr volume{};
  ASSERT_CUDA(cudaMalloc3D(&volume, whole));
  EXPECT_EQ(volume.pitch, 512);
  ASSERT_CUDA(cudaMemset3D(volume, 0xff, whole));

  integers values = counting(12);
  cudaMemcpy3DParms copy{};
  copy.srcPtr = {values.data(), row, row, 2};
  copy.srcPos = {sizeof(int), 0, 0};
  copy.dstPtr = volume;
  copy.dstPos = {0, 1, 0};
  copy.extent = {2 * sizeof(int), 1, 2};
  copy.kind = cudaMemcpyHostToDevice;
  ASSERT_CUDA(cudaMemcpy3D(&copy));
  append_digit(reinterpret_cast<int*>(static_cast<char*>(volume.ptr) + volume.pitch), 0);
  ASSERT_CUDA(cudaMemset2D(static_cast<int*>(volume.ptr) + 2, volume.pitch, 0, sizeof(int), 2));
  ASSERT_CUDA(cudaMemcpy2D(values.data(), row, volume.ptr, volume.pitch, row, 4, cudaMemcpyDeviceToHost));
  EXPECT_EQ(values, (integers{-1, -1, 0, 10, 2, 0, -1, -1, -1, 7, 8, -1}));
  EXPECT_CUDA_ERROR(
      cudaMemcpy2D(values.data(), row - 1, volume.ptr, volume.pitch, row, 2, cudaMemcpyDeviceToHost),
      cudaErrorInvalidPitchValue);
  ASSERT_CUDA(cudaFree(volume.ptr));
}

TEST(Memory, ABatchOfCopiesHasOnePlaceInItsStream) {
  const device_integers from{counting(6)};
  const device_integers to{integers(4)};
  const stream only;
  const std::array<void*, 2> targets{to.data(), to.data() + 1};
  const std::array<const void*, 2> sources{from.data() + 5, from.data() + 3};
  const std::array bytes{sizeof(int), sizeof(int)};
  cudaMemcpyAttributes attributes{};
  attributes.srcAccessOrder = cudaMemcpySrcAccessOrderStream;
  std::size_t first = 0;
  append_digit(from.data() + 5, 1, only);
  ASSERT_CUDA(
      cudaMemcpyBatchAsync(targets.data(), sources.data(), bytes.data(), 2, &attributes, &first, 1, only));
  append_digit(to.data() + 1, 2, only);

  const cudaMemcpy3DOperand packed{cudaMemcpyOperandTypePointer, {}};
  cudaMemcpy3DBatchOp column{packed, packed, {sizeof(int), 2, 1}, cudaMemcpySrcAccessOrderStream, 0};
  column.src.op.ptr.ptr = from.data() + 1;
  column.src.op.ptr.rowLength = 3 * sizeof(int);
  column.dst.op.ptr.ptr = to.data() + 2;
  ASSERT_CUDA(cudaMemcpy3DBatchAsync(1, &column, 0, only));
  ASSERT_CUDA(cudaStreamSynchronize(only));
  EXPECT_EQ(to.read(), (integers{51, 32, 1, 4}));
}

using array = owned<cudaArray_t, cudaFreeArray>;
using image = owned<cudaTextureObject_t, cudaDestroyTextureObject>;

cudaResourceDesc resource_of(cudaArray_t elements) {
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = elements;
  return resource;
}

// Each thread samples one column, starting left of the image.
__global__ void sample_row(cudaTextureObject_t texture, float y, int* samples) {
  samples[threadIdx.x] = tex2D<int>(texture, static_cast<float>(threadIdx.x) - 0.5F, y);
}

__global__ void fetch(cudaTextureObject_t texture, int* samples) {
  samples[threadIdx.x] = tex1Dfetch<int>(texture, static_cast<int>(threadIdx.x));
}

__global__ void sample_volume(cudaTextureObject_t texture, int* sample) {
  *sample = tex3D<int>(texture, 2.5F, 0.5F, 1.5F);
}

__global__ void double_surface(cudaSurfaceObject_t surface) {
  const int x = static_cast<int>(threadIdx.x * sizeof(int));
  const int y = static_cast<int>(threadIdx.y);
  surf2Dwrite(2 * surf2Dread<int>(surface, x, y), surface, x, y);
}

TEST(Images, ASurfaceWritesTheArrayThatATextureReads) {
  constexpr std::size_t row = 3 * sizeof(int);
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  array elements;
  integers values = counting(6);
  ASSERT_CUDA(cudaMallocArray(&elements.handle, &format, 3, 2, cudaArraySurfaceLoadStore));
  ASSERT_CUDA(cudaMemcpy2DToArray(elements, 0, 0, values.data(), row, row, 2, cudaMemcpyHostToDevice));
  const cudaResourceDesc resource = resource_of(elements);
  owned<cudaSurfaceObject_t, cudaDestroySurfaceObject> surface;
  ASSERT_CUDA(cudaCreateSurfaceObject(&surface.handle, &resource));
  double_surface<<<1, dim3(3, 2)>>>(surface);
  ASSERT_CUDA(cudaMemcpy2DFromArray(values.data(), row, elements, 0, 0, row, 2, cudaMemcpyDeviceToHost));
  EXPECT_EQ(values, (integers{0, 2, 4, 6, 8, 10}));

  const auto samples_with = [&](cudaTextureAddressMode edge) {
    cudaTextureDesc sampling{};
    sampling.addressMode[0] = edge;
    image texture;
    const device_integers samples{integers(5)};
    EXPECT_CUDA(cudaCreateTextureObject(&texture.handle, &resource, &sampling, nullptr));
    sample_row<<<1, 5>>>(texture, 1.5F, samples.data());
    return samples.read();
  };
  EXPECT_EQ(samples_with(cudaAddressModeBorder), (integers{0, 6, 8, 10, 0}));
  EXPECT_EQ(samples_with(cudaAddressModeWrap), (integers{6, 6, 8, 10, 10}));
}

TEST(Images, AVolumeIsCopiedInElements) {
  const cudaChannelFormatDesc format = cudaCreateChannelDesc<int>();
  array elements;
  integers values = counting(12);
  cudaMemcpy3DParms copy{};
  copy.extent = {3, 2, 2};
  ASSERT_CUDA(cudaMalloc3DArray(&elements.handle, &format, copy.extent));
  copy.srcPtr = {values.data(), 3 * sizeof(int), 3, 2};
  copy.dstArray = elements;
  copy.kind = cudaMemcpyHostToDevice;
  ASSERT_CUDA(cudaMemcpy3D(&copy));
  const cudaResourceDesc resource = resource_of(elements);
  cudaTextureDesc sampling{};
  image texture;
  const device_integers sample;
  ASSERT_CUDA(cudaCreateTextureObject(&texture.handle, &resource, &sampling, nullptr));
  sample_volume<<<1, 1>>>(texture, sample.data());
  EXPECT_EQ(sample.read(), integers{8});

  image interpolating;
  sampling.filterMode = cudaFilterModeLinear;
  EXPECT_CUDA_ERROR(cudaCreateTextureObject(&interpolating.handle, &resource, &sampling, nullptr),
                    cudaErrorInvalidFilterSetting);
}

TEST(Images, TexturesReadLinearAndPitchedMemory) {
  const device_integers values{counting(16)};
  const device_integers samples{integers(4)};
  const cudaTextureDesc sampling{};
  cudaResourceDesc resource{};
  image linear;
  resource.resType = cudaResourceTypeLinear;
  resource.res.linear = {values.data(), cudaCreateChannelDesc<int>(), 3 * sizeof(int)};
  ASSERT_CUDA(cudaCreateTextureObject(&linear.handle, &resource, &sampling, nullptr));
  fetch<<<1, 3>>>(linear, samples.data());
  EXPECT_EQ(samples.read(), (integers{0, 1, 2, 0}));

  image pitched;
  resource.resType = cudaResourceTypePitch2D;
  resource.res.pitch2D = {values.data(), cudaCreateChannelDesc<int>(), 2, 2, 8 * sizeof(int)};
  ASSERT_CUDA(cudaCreateTextureObject(&pitched.handle, &resource, &sampling, nullptr));
  sample_row<<<1, 4>>>(pitched, 1.5F, samples.data());
  EXPECT_EQ(samples.read(), (integers{8, 8, 9, 9}));
}

}  // namespace
}  // namespace muster::tests
