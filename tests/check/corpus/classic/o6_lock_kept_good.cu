// expect: clean
// Six blocks compete for three seats under a lock.
#include <cstdio>
struct Table {
  int lock, taken, seat[3];
};

__global__ void claim(Table* t) {
  if (threadIdx.x != 0) return;
  while (atomicCAS(&t->lock, 0, 1) != 0) {
  }
  __threadfence();
  int next = t->taken;
  if (next < 3) {
    t->seat[next] = blockIdx.x + 1;
    t->taken = next + 1;
  }
  __threadfence();
  atomicExch(&t->lock, 0);
}

int main() {
  Table got, *t;
  cudaMalloc(&t, sizeof got);
  cudaMemset(t, 0, sizeof got);
  claim<<<6, 32>>>(t);
  cudaMemcpy(&got, t, sizeof got, cudaMemcpyDeviceToHost);
  bool ok = got.lock == 0 && got.taken == 3 && got.seat[0] && got.seat[1] && got.seat[2];
  ok = ok && cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess;
  puts(ok ? "ok" : "wrong");
  return ok ? 0 : 1;
}
