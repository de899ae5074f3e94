#include "read_sample.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace muster::samples {

gray_photograph read_sample(const std::string& name) {
  const char* folder = std::getenv("MUSTER_SAMPLES");  // NOLINT(concurrency-mt-unsafe): nothing sets it
  const std::string path =
      std::string{folder != nullptr ? folder : MUSTER_BUILT_SAMPLES} + "/" + name + ".pgm";
  std::ifstream file{path, std::ios::binary};
  gray_photograph result;
  std::string magic;
  int largest = 0;
  (file >> magic >> result.width >> result.height >> largest).ignore();
  result.pixels.resize(static_cast<std::size_t>(result.width) * static_cast<std::size_t>(result.height));
  file.read(reinterpret_cast<char*>(result.pixels.data()),
            static_cast<std::streamsize>(result.pixels.size()));
  if (!file || magic != "P5" || largest != UINT8_MAX) {
    throw std::runtime_error{"can't read " + path + "; set MUSTER_SAMPLES to the folder that has it"};
  }
  return result;
}

}  // namespace muster::samples
