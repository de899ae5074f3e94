// The C++ side of tables.py: times the calls that it makes from Python, on the frame that it sends.
// Standard input is a line with the width and the height, and then the bytes. Each line of output has an
// operation's name, and its microseconds to enqueue and to finish.

#include <iostream>

#include "muster/muster.hpp"
#include "timing.hpp"

namespace {

using namespace muster;
using bench::median_time;
using bench::wall_time;

void measure(std::istream& input) {
  extent size;
  input >> size.width >> size.height;
  std::vector<std::uint8_t> pixels(static_cast<std::size_t>(size.width) * size.height);
  input.ignore().read(reinterpret_cast<char*>(pixels.data()), std::ssize(pixels));

  cuda_context gpu;
  const image<std::uint8_t> frame = upload(gpu, image_view{pixels.data(), memory_kind::host, size});
  const image<std::uint8_t> edges{gpu, size};
  const list<keypoint> corners{gpu, 200'000};
  const list<point> points{gpu, 1'000'000};
  const list<line> lines{gpu, 1000};
  const bin_counts counts{gpu, 256};

  const auto report = [&](const char* name, const bench::work_function& call) {
    const double enqueue = median_time([&] {
      gpu.sync();
      return wall_time(call);
    });
    const double finish = median_time([&] {
      return wall_time([&] {
        call();
        gpu.sync();
      });
    });
    std::cout << name << ' ' << enqueue << ' ' << finish << '\n';
  };
  report("histogram", [&] { histogram(gpu, frame, counts); });
  report("fast", [&] { fast(gpu, frame, corners); });
  report("canny", [&] { canny(gpu, frame, edges); });
  report("points", [&] { select(gpu, edges, points, nonzero()); });
  report("hough_lines", [&] { hough_lines(gpu, edges, lines, {.votes = 1042}); });
}

}  // namespace

int main() try { measure(std::cin); } catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
