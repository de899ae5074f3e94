// Selects with a device lambda, which needs the installed .cuh headers and the package's flags for nvcc.

#include <cstdlib>
#include <exception>
#include <iostream>
#include <vector>

#include <muster/muster.cuh>

namespace {

constexpr int skipped = 77;

std::vector<muster::point> diagonal() {
  muster::cuda_context gpu;
  muster::list<muster::point> points{gpu, 4};
  muster::select(gpu, muster::extent{3, 2}, points, [] __device__(int x, int y) { return x == y; });
  return points.fetch_sync(gpu);
}

}  // namespace

int main() try {
  if (muster::cuda_devices().empty()) return skipped;
  const std::vector<muster::point> expected{{0, 0}, {1, 1}};
  return diagonal() == expected ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
