// Corners for a tracker from a dim frame: more contrast, the best corners some way apart, and then their
// positions to a fraction of a pixel. With a cuda_context the same calls run on a GPU, and only the fetch
// waits.

#include <cstdint>
#include <iomanip>
#include <iostream>
#include <muster/muster.hpp>
#include <vector>

namespace {

constexpr muster::extent size{96, 64};

// Two dim squares that touch at a corner, which lies between four pixels.
std::vector<std::uint8_t> draw_frame() {
  std::vector<std::uint8_t> pixels;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) pixels.push_back((x < 40) == (y < 30) ? 20 : 26);
  }
  return pixels;
}

}  // namespace

int main() try {
  muster::cpu_context context;
  const std::vector<std::uint8_t> pixels = draw_frame();
  const muster::image<std::uint8_t> frame =
      muster::upload(context, muster::image_view{pixels.data(), muster::memory_kind::host, size});
  const muster::list<muster::keypoint> corners{context, 1000};

  muster::equalize(context, frame, frame);
  muster::find_corners(context, frame, corners, {.quality = 0.01, .min_distance = 10, .count = 1000});
  muster::refine_corners(context, frame, corners, corners);

  std::cout << std::fixed << std::setprecision(1);
  for (const muster::keypoint& corner : corners.fetch_sync(context))
    std::cout << "corner at " << corner.x << ", " << corner.y << '\n';
  return 0;
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
