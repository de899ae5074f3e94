// Corners, a histogram and the user's own test, on the CPU. A plain C++ compiler builds it. Make the context
// a muster::cuda_context and upload the image, and the ready-made calls run on a GPU, still with no nvcc.

#include <cstdint>
#include <iostream>
#include <muster/muster.hpp>
#include <vector>

int main() try {
  // Three dots of rising brightness on a dark ground.
  constexpr muster::extent size{64, 48};
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height, 10);
  const muster::image_view<std::uint8_t> frame{pixels.data(), muster::memory_kind::host, size};
  frame(20, 10) = 100;
  frame(40, 20) = 150;
  frame(30, 30) = 250;

  muster::cpu_context cpu;

  const muster::list<muster::keypoint> corners{cpu, 1000};
  const muster::list<muster::keypoint> best{cpu, 2};
  muster::fast(cpu, frame, corners, {.threshold = 20});
  muster::keep_strongest(cpu, corners, best, {.count = 2});
  for (const muster::keypoint& corner : best.fetch_sync(cpu)) {
    std::cout << "corner at " << corner.x << ", " << corner.y << " scores " << corner.score << '\n';
  }

  const muster::bin_counts counts{cpu, 2};
  muster::histogram(cpu, frame, counts, {.range = {{0, 200}}});
  const muster::bin_totals totals = counts.fetch_sync(cpu);
  std::cout << totals.counts[0] << " dark, " << totals.counts[1] << " bright, " << totals.above << " above\n";

  // collect_sync finds the capacity by itself.
  const std::vector<muster::point> steps = muster::collect_sync<muster::point>(cpu, [&](auto hits) {
    muster::select(cpu, size, hits, [&](int x, int y) { return x > 0 && frame(x, y) != frame(x - 1, y); });
  });
  std::cout << steps.size() << " steps, the first at " << steps[0].x << ", " << steps[0].y << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
