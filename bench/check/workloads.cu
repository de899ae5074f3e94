// Correct kernels of the kinds that people check, for timing muster-check. Each run does the one that its
// argument names, and compares the result with the host's.

#include <algorithm>
#include <cstdint>
#include <cstdio>
#include <cub/device/device_scan.cuh>

#include <map>
#include <numeric>
#include <random>
#include <string>
#include <vector>

namespace {

constexpr int width = 1920;
constexpr int height = 1080;
constexpr int pixels = width * height;
constexpr int tile = 16;
constexpr int block_threads = tile * tile;

template <class T>
class device_vector {
 public:
  explicit device_vector(const std::vector<T>& values) : size_(values.size()) {
    cudaMalloc(&data_, size_ * sizeof(T));
    cudaMemcpy(data_, values.data(), size_ * sizeof(T), cudaMemcpyHostToDevice);
  }
  explicit device_vector(std::size_t size) : device_vector(std::vector<T>(size)) {}
  device_vector(const device_vector&) = delete;
  device_vector& operator=(const device_vector&) = delete;
  ~device_vector() { cudaFree(data_); }

  [[nodiscard]] T* data() const { return data_; }

  [[nodiscard]] bool equals(const std::vector<T>& expected) const {
    std::vector<T> values(size_);
    return cudaMemcpy(values.data(), data_, size_ * sizeof(T), cudaMemcpyDeviceToHost) == cudaSuccess &&
           values == expected;
  }

 private:
  T* data_ = nullptr;
  std::size_t size_;
};

template <class T>
std::vector<T> noise(std::size_t size) {
  std::minstd_rand random;  // NOLINT(*-random-generator-seed): the same input every time
  std::vector<T> values(size);
  std::ranges::generate(values, [&] { return static_cast<T>(random() % 256); });
  return values;
}

__host__ __device__ int clamped(int index, int size) {
  const int last = size - 1;
  if (index < 0) return 0;
  return index < last ? index : last;
}

template <class T>
__host__ __device__ T mean_around(const T* image, int x, int y) {
  decltype(+T{}) sum = 0;
  for (int dy = -1; dy <= 1; ++dy)
    for (int dx = -1; dx <= 1; ++dx) sum += image[clamped(y + dy, height) * width + clamped(x + dx, width)];
  return static_cast<T>(sum / 9);
}

template <class T>
__global__ void blur(const T* in, T* out) {
  const int x = blockIdx.x * tile + threadIdx.x;
  const int y = blockIdx.y * tile + threadIdx.y;
  if (x < width && y < height) out[y * width + x] = mean_around(in, x, y);
}

template <class T>
__global__ void blur_through_tiles(const T* in, T* out) {
  constexpr int side = tile + 2;
  __shared__ T patch[side][side];
  const int left = blockIdx.x * tile;
  const int top = blockIdx.y * tile;
  for (int index = threadIdx.y * tile + threadIdx.x; index < side * side; index += block_threads)
    patch[index / side][index % side] =
        in[clamped(top + index / side - 1, height) * width + clamped(left + index % side - 1, width)];
  __syncthreads();  // the patch is whole before anyone reads it
  decltype(+T{}) sum = 0;
  for (int dy = 0; dy < 3; ++dy)
    for (int dx = 0; dx < 3; ++dx) sum += patch[threadIdx.y + dy][threadIdx.x + dx];
  if (top + threadIdx.y < height)
    out[(top + threadIdx.y) * width + left + threadIdx.x] = static_cast<T>(sum / 9);
}

template <class T, void (*Kernel)(const T*, T*)>
bool filter() {
  const std::vector<T> image = noise<T>(pixels);
  std::vector<T> expected(pixels);
  for (int index = 0; index < pixels; ++index)
    expected[index] = mean_around(image.data(), index % width, index / width);
  const device_vector<T> in{image};
  const device_vector<T> out(pixels);
  Kernel<<<dim3(width / tile, (height + tile - 1) / tile), dim3(tile, tile)>>>(in.data(), out.data());
  return out.equals(expected);
}

__global__ void count_levels(const std::uint8_t* image, unsigned* counts) {
  __shared__ unsigned bins[block_threads];
  bins[threadIdx.x] = 0;
  __syncthreads();  // the bins are zero before anyone counts
  for (int index = blockIdx.x * block_threads + threadIdx.x; index < pixels;
       index += gridDim.x * block_threads)
    atomicAdd(&bins[image[index]], 1);
  __syncthreads();  // all counts are in before anyone merges
  atomicAdd(&counts[threadIdx.x], bins[threadIdx.x]);
}

bool histogram() {
  const std::vector<std::uint8_t> image = noise<std::uint8_t>(pixels);
  std::vector<unsigned> expected(block_threads);
  for (const std::uint8_t level : image) ++expected[level];
  const device_vector<std::uint8_t> in{image};
  const device_vector<unsigned> counts(block_threads);
  count_levels<<<264, block_threads>>>(in.data(), counts.data());
  return counts.equals(expected);
}

constexpr int matrix_side = 320;

__global__ void multiply(const float* a, float* square) {
  __shared__ float left[tile][tile];
  __shared__ float right[tile][tile];
  const int x = blockIdx.x * tile + threadIdx.x;
  const int y = blockIdx.y * tile + threadIdx.y;
  float sum = 0;
  for (int first = 0; first < matrix_side; first += tile) {
    left[threadIdx.y][threadIdx.x] = a[y * matrix_side + first + threadIdx.x];
    right[threadIdx.y][threadIdx.x] = a[(first + threadIdx.y) * matrix_side + x];
    __syncthreads();  // both tiles are whole before anyone reads them
    for (int k = 0; k < tile; ++k) sum += left[threadIdx.y][k] * right[k][threadIdx.x];
    __syncthreads();  // and are read before the next replace them
  }
  square[y * matrix_side + x] = sum;
}

bool matrix_product() {
  std::vector<float> a = noise<float>(matrix_side * matrix_side);
  for (float& value : a) value -= 128;  // so that every sum is exact
  std::vector<float> expected(a.size());
  for (int y = 0; y < matrix_side; ++y)
    for (int k = 0; k < matrix_side; ++k)
      for (int x = 0; x < matrix_side; ++x)
        expected[y * matrix_side + x] += a[y * matrix_side + k] * a[k * matrix_side + x];
  const device_vector<float> in{a};
  const device_vector<float> out(a.size());
  multiply<<<dim3(matrix_side / tile, matrix_side / tile), dim3(tile, tile)>>>(in.data(), out.data());
  return out.equals(expected);
}

bool scan() {
  std::vector<int> values = noise<int>(pixels);
  const device_vector<int> sums{values};
  std::size_t bytes = 0;
  cub::DeviceScan::InclusiveSum(nullptr, bytes, sums.data(), pixels);
  const device_vector<char> scratch(bytes);
  cub::DeviceScan::InclusiveSum(scratch.data(), bytes, sums.data(), pixels);
  std::partial_sum(values.begin(), values.end(), values.begin());
  return sums.equals(values);
}

// Many threads and little data, which should take little memory.
__global__ void find_last(unsigned* found) {
  const unsigned index = blockIdx.x * block_threads + threadIdx.x;
  if (index == gridDim.x * block_threads - 1) *found = index;
}

bool many_threads() {
  constexpr unsigned threads = 1U << 27;
  const device_vector<unsigned> found(1);
  find_last<<<threads / block_threads, block_threads>>>(found.data());
  return found.equals({threads - 1});
}

}  // namespace

int main(int count, char** arguments) {
  const std::map<std::string, bool (*)()> workloads{
      {"filter-bytes", filter<std::uint8_t, blur>},
      {"filter-floats", filter<float, blur>},
      {"filter-tiled", filter<std::uint8_t, blur_through_tiles>},
      {"histogram", histogram},
      {"matrix-product", matrix_product},
      {"cub-scan", scan},
      {"many-threads", many_threads}};
  const auto chosen = count == 2 ? workloads.find(arguments[1]) : workloads.end();
  if (chosen != workloads.end()) return chosen->second() ? 0 : 1;
  for (const auto& [name, run] : workloads) std::puts(name.c_str());
  return count == 1 ? 0 : 2;
}
