// Counts a block's threads: with an atomic, or with a race if it is given any argument.

#include <cstdlib>

namespace {

__global__ void count_threads(int* count, bool racing) {
  if (racing) {
    ++*count;
  } else {
    atomicAdd(count, 1);
  }
}

}  // namespace

int main(int argc, char** /*argv*/) {
  constexpr int threads = 64;
  int* count = nullptr;
  if (cudaMallocManaged(&count, sizeof *count) != cudaSuccess) return EXIT_FAILURE;
  *count = 0;
  count_threads<<<1, threads>>>(count, argc > 1);
  return cudaDeviceSynchronize() == cudaSuccess && *count == threads ? EXIT_SUCCESS : EXIT_FAILURE;
}
