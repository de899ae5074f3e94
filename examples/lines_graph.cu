// Photograph → blur → edges → lines as one CUDA graph, captured once and replayed on each new frame.
//
// It reads 8-bit binary PGM frames of one size from a file, one after another, as ffmpeg writes them:
//
//   ffmpeg -i road.mp4 -pix_fmt gray -c:v pgm -f image2pipe - | example-lines_graph /dev/stdin
//
// With no file it draws frames of its own, and checks that it finds the line in each.

#include <cuda_runtime.h>

#include <cmath>
#include <cstdint>
#include <fstream>
#include <iostream>
#include <muster/muster.hpp>
#include <numbers>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

constexpr double degree = std::numbers::pi / 180;

void check(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error{cudaGetErrorString(status)};
}

// The graph holds the addresses of these images, of the list, and of the context's scratch.
class line_finder {
 public:
  line_finder(muster::cuda_context& gpu, muster::extent size)
      : gpu_(gpu), frame_(gpu, size), blurred_(gpu, size), edges_(gpu, size), lines_(gpu, most_lines) {}
  line_finder(const line_finder&) = delete;
  line_finder& operator=(const line_finder&) = delete;
  ~line_finder() {
    if (replay_ != nullptr) cudaGraphExecDestroy(replay_);
  }

  std::vector<muster::line> find_sync(const std::vector<std::uint8_t>& pixels, muster::extent size) {
    muster::upload(
        gpu_, muster::image_view<const std::uint8_t>{pixels.data(), muster::memory_kind::host, size}, frame_);
    if (replay_ == nullptr) capture();
    check(cudaGraphLaunch(replay_, gpu_.stream()));
    return lines_.fetch_sync(gpu_);  // the only wait
  }

 private:
  static constexpr int most_lines = 8;

  void enqueue() {
    muster::gaussian_blur(gpu_, frame_, blurred_, {.sigma = 1.4});
    muster::canny(gpu_, blurred_, edges_, {.low = 50, .high = 150});
    muster::hough_lines(gpu_, edges_, lines_, {.votes = 80, .min_distance = 20, .count = most_lines});
  }

  void capture() {
    enqueue();  // a first run sizes the scratch, which can't grow during a capture
    cudaGraph_t graph = nullptr;
    check(cudaStreamBeginCapture(gpu_.stream(), cudaStreamCaptureModeThreadLocal));
    enqueue();
    check(cudaStreamEndCapture(gpu_.stream(), &graph));
    check(cudaGraphInstantiate(&replay_, graph));
    check(cudaGraphDestroy(graph));
  }

  muster::cuda_context& gpu_;
  muster::image<std::uint8_t> frame_;
  muster::image<std::uint8_t> blurred_;
  muster::image<std::uint8_t> edges_;
  muster::list<muster::line> lines_;
  cudaGraphExec_t replay_ = nullptr;
};

void print(int frame, const std::vector<muster::line>& lines) {
  for (const muster::line& line : lines) {
    std::cout << "frame " << frame << ": rho " << line.rho << " at " << std::lround(line.theta / degree)
              << " degrees\n";
  }
}

// A horizon that turns: each frame is bright on one side of a line.
void find_in_drawn_frames(muster::cuda_context& gpu) {
  constexpr muster::extent size{320, 240};
  line_finder finder{gpu, size};
  for (int frame = 0; frame < 4; ++frame) {
    const double rho = 150 - 20 * frame;
    const double theta = (20 + 30 * frame) * degree;
    std::vector<std::uint8_t> pixels;
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        pixels.push_back(x * std::cos(theta) + y * std::sin(theta) > rho ? 200 : 40);
    }
    const std::vector<muster::line> lines = finder.find_sync(pixels, size);
    print(frame, lines);
    if (lines.size() != 1 || std::abs(lines[0].rho - rho) > 1 ||
        std::abs(lines[0].theta - theta) > degree / 2)
      throw std::runtime_error{"that isn't the line that was drawn"};
  }
}

muster::extent read_frame(std::istream& file, std::vector<std::uint8_t>& pixels) {
  const auto field = [&](auto& value) {
    for (std::string comment; (file >> std::ws).peek() == '#';) std::getline(file, comment);
    file >> value;
    return value;
  };
  std::string magic;
  muster::extent size;
  int white = 0;
  const auto is_side = [](int side) { return side > 0 && side <= muster::max_hough_side; };
  if (field(magic) != "P5" || !is_side(field(size.width)) || !is_side(field(size.height)) ||
      field(white) != 255)
    throw std::runtime_error{"can't read an 8-bit binary PGM frame"};
  pixels.resize(static_cast<std::size_t>(size.width) * size.height);
  if (!file.ignore().read(reinterpret_cast<char*>(pixels.data()), std::ssize(pixels)))
    throw std::runtime_error{"a frame is cut short"};
  return size;
}

void find_in_file(muster::cuda_context& gpu, const char* path) {
  std::ifstream file{path, std::ios::binary};
  std::vector<std::uint8_t> pixels;
  const muster::extent size = read_frame(file, pixels);
  line_finder finder{gpu, size};
  print(0, finder.find_sync(pixels, size));
  for (int frame = 1; (file >> std::ws).good(); ++frame) {
    const muster::extent next_size = read_frame(file, pixels);  // upload refuses one that differs
    print(frame, finder.find_sync(pixels, next_size));
  }
}

}  // namespace

int main(int count, char** arguments) try {
  muster::cuda_context gpu{0, cudaStreamPerThread};  // the default stream can't be captured
  if (count > 1) {
    find_in_file(gpu, arguments[1]);
  } else {
    find_in_drawn_frames(gpu);
  }
} catch (const std::exception& failure) {
  std::cerr << failure.what() << '\n';
  return 1;
}
