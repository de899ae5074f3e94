// Shadows written as colours straight to a CUDA array, with no mask in between. A renderer would get the
// array from its texture, with cudaGraphicsSubResourceGetMappedArray; this one allocates it.

#include <cuda_runtime.h>

#include <cstdint>
#include <iostream>
#include <muster/shadows.hpp>
#include <stdexcept>
#include <vector>

namespace {

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

}  // namespace

int main() try {
  // A house 9 m high, on cells of 2 m.
  constexpr muster::extent size{16, 6};
  std::vector<float> ground(static_cast<std::size_t>(size.width) * size.height);
  const muster::image_view<float> on_host{ground.data(), muster::memory_kind::host, size};
  on_host(7, 2) = on_host(8, 2) = on_host(7, 3) = on_host(8, 3) = 9;

  muster::cuda_context gpu;
  const muster::image<float> heights = muster::upload(gpu, on_host);

  const cudaChannelFormatDesc format = cudaCreateChannelDesc<uchar4>();
  cudaArray_t array = nullptr;
  require(cudaMallocArray(&array, &format, size.width, size.height, cudaArraySurfaceLoadStore));
  cudaResourceDesc resource{};
  resource.resType = cudaResourceTypeArray;
  resource.res.array.array = array;
  cudaSurfaceObject_t surface = 0;
  require(cudaCreateSurfaceObject(&surface, &resource));

  const muster::shadow_surface target{
      .surface = surface, .lit = {255, 240, 200, 255}, .shadow = {40, 50, 90, 255}};
  muster::cast_shadows(gpu, heights, {.azimuth = 270, .altitude = 45}, target, {.cell_size = {2, 2}});

  // A renderer would draw with the texture now.
  std::vector<uchar4> colours(ground.size());
  constexpr std::size_t row_bytes = size.width * sizeof(uchar4);
  gpu.sync();
  require(cudaMemcpy2DFromArray(colours.data(), row_bytes, array, 0, 0, row_bytes, size.height,
                                cudaMemcpyDeviceToHost));
  for (std::size_t cell = 0; cell < colours.size(); ++cell) {
    std::cout << (colours[cell].x == 255 ? '-' : '#') << ((cell + 1) % size.width == 0 ? "\n" : "");
  }

  require(cudaDestroySurfaceObject(surface));
  require(cudaFreeArray(array));
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
