// The user's own pixel test fills a list, and a second kernel works on the list. The host never learns how
// long it is in between, and waits only at the end, for the answer.

#include <cstdint>
#include <iostream>
#include <muster/muster.cuh>
#include <vector>

int main() try {
  // A ramp with three hot pixels.
  constexpr muster::extent size{640, 480};
  std::vector<std::uint16_t> pixels(static_cast<std::size_t>(size.width) * size.height);
  const muster::image_view<std::uint16_t> on_host{pixels.data(), muster::memory_kind::host, size};
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) on_host(x, y) = static_cast<std::uint16_t>(x + y);
  }
  on_host(500, 7) = on_host(12, 300) = on_host(320, 300) = 4000;

  muster::cuda_context gpu;
  const muster::image<std::uint16_t> owner = muster::upload(gpu, on_host);
  const muster::image_view<std::uint16_t> frame = owner.view();  // kernels capture views, not owners

  const muster::list<muster::point> hot{gpu, 10'000};
  muster::select(gpu, frame.extent(), hot, [=] __device__(int x, int y) {
    return x > 0 && x + 1 < frame.width() && frame(x, y) > max(frame(x - 1, y), frame(x + 1, y)) + 100;
  });

  // No two hot pixels are neighbours, so each can be mended by itself.
  muster::for_each(gpu, hot, [=] __device__(muster::point at) {
    frame(at.x, at.y) = (frame(at.x - 1, at.y) + frame(at.x + 1, at.y)) / 2;
  });

  muster::download_sync(gpu, frame, on_host);
  for (const muster::point& at : hot.fetch_sync(gpu)) {  // in raster order, on every run
    std::cout << "mended " << at.x << ", " << at.y << " to " << on_host(at.x, at.y) << '\n';
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
