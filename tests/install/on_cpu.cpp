// Finds the one bright pixel of an image, through the installed headers and library.

#include <cstdint>
#include <cstdlib>
#include <exception>
#include <iostream>
#include <vector>

#include <muster/muster.hpp>

int main() try {
  constexpr int side = 16;
  std::vector<std::uint8_t> pixels(side * side);
  const muster::image_view image{pixels.data(), muster::memory_kind::host, {side, side}};
  image(5, 9) = 200;

  muster::cpu_context cpu;
  muster::list<muster::keypoint> corners{cpu, 4};
  muster::fast(cpu, image, corners);
  const std::vector<muster::keypoint> expected{{5, 9, 199}};
  return corners.fetch_sync(cpu) == expected ? EXIT_SUCCESS : EXIT_FAILURE;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return EXIT_FAILURE;
}
