// The user's own kernel adds to a list and to a histogram, with no race, no lock and no cap.

#include <cstdint>
#include <iostream>
#include <muster/muster.cuh>
#include <vector>

namespace {

constexpr int directions = 4;  // brighter to the right, below, to the left, above

__global__ void find_steps(muster::image_view<const std::uint8_t> frame,
                           muster::list_view<muster::keypoint> steps, muster::bin_counts_view counts) {
  __shared__ std::uint32_t counters[directions];
  muster::tally votes{counters, counts};  // every thread, so no early return

  const auto x = static_cast<int>(blockIdx.x * blockDim.x + threadIdx.x);
  const auto y = static_cast<int>(blockIdx.y * blockDim.y + threadIdx.y);
  if (x + 1 < frame.width() && y + 1 < frame.height()) {
    const int across = frame(x + 1, y) - frame(x, y);
    const int down = frame(x, y + 1) - frame(x, y);
    if (across != 0) votes.add(across > 0 ? 0 : 2);
    if (down != 0) votes.add(down > 0 ? 1 : 3);
    if (const int height = abs(across) + abs(down); height != 0) {
      muster::append(steps, {static_cast<float>(x), static_cast<float>(y), static_cast<float>(height)});
    }
  }
  votes.merge();  // every thread again
}

}  // namespace

int main() try {
  // A bright rectangle of 40 by 25.
  constexpr muster::extent size{100, 70};
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height);
  const muster::image_view<std::uint8_t> on_host{pixels.data(), muster::memory_kind::host, size};
  for (int y = 20; y < 45; ++y) {
    for (int x = 30; x < 70; ++x) on_host(x, y) = 100;
  }

  muster::cuda_context gpu;
  const muster::image<std::uint8_t> frame = muster::upload(gpu, on_host);
  const muster::list<muster::keypoint> steps{gpu,
                                             1000};  // both start empty; muster::clear empties them again
  const muster::bin_counts counts{gpu, directions};
  const dim3 block{16, 16};
  const dim3 grid{(size.width + block.x - 1) / block.x, (size.height + block.y - 1) / block.y};
  find_steps<<<grid, block, 0, gpu.stream()>>>(frame, steps, counts);

  // append's order differs between runs. keep_strongest's doesn't.
  const muster::list<muster::keypoint> best{gpu, 1};
  muster::keep_strongest(gpu, steps, best, {.count = 1});

  const muster::keypoint highest = best.fetch_sync(gpu).at(0);
  std::cout << steps.fetch_sync(gpu).size() << " steps, the highest at " << highest.x << ", " << highest.y
            << '\n';
  std::cout << "by direction:";
  for (const std::uint64_t count : counts.fetch_sync(gpu).counts) std::cout << ' ' << count;
  std::cout << '\n';
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
