// expect: race
// Declaring the counter volatile does not make its increment atomic.
#include <cstdio>

__global__ void collect(int* list, int* length) {
  __shared__ volatile int used;
  if (threadIdx.x == 0) used = 0;
  __syncthreads();
  if (threadIdx.x % 5 == 0) {
    int slot = used;  // <-- here
    used = slot + 1;  // <-- here
    list[slot] = threadIdx.x;
  }
  __syncthreads();
  if (threadIdx.x == 0) *length = used;
}

int main() {
  int *list, *length, got[20], n = 0, sum = 0;
  cudaMalloc(&list, sizeof got);
  cudaMalloc(&length, sizeof n);
  cudaMemset(list, 0, sizeof got);
  collect<<<1, 100>>>(list, length);
  cudaMemcpy(got, list, sizeof got, cudaMemcpyDeviceToHost);
  cudaMemcpy(&n, length, sizeof n, cudaMemcpyDeviceToHost);
  for (int v : got) sum += v;
  bool ok = n == 20 && sum == 950;
  ok = ok && cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess;
  puts(ok ? "ok" : "wrong");
  return ok ? 0 : 1;
}
