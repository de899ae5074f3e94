// A race, for builds that lack something.

namespace {

__global__ void count_threads(int* count) { ++*count; }

}  // namespace

int main() {
  int* count = nullptr;
  cudaMalloc(&count, sizeof *count);
  cudaMemset(count, 0, sizeof *count);
  count_threads<<<1, 64>>>(count);
  return cudaDeviceSynchronize();
}
