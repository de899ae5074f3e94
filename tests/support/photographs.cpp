#include "support/photographs.hpp"

#include <cstdlib>
#include <fstream>
#include <stdexcept>

namespace muster::tests {

picture<std::uint8_t> photograph(const std::string& name) {
  const char* folder = std::getenv("MUSTER_TEST_SAMPLES");  // NOLINT(concurrency-mt-unsafe)
  const std::string path =
      std::string{folder != nullptr ? folder : MUSTER_TEST_BUILT_SAMPLES} + "/" + name + ".pgm";
  std::ifstream file{path, std::ios::binary};
  std::string magic;
  int width = 0;
  int height = 0;
  int largest = 0;
  (file >> magic >> width >> height >> largest).ignore();
  picture<std::uint8_t> result{width, height};
  file.read(reinterpret_cast<char*>(result.pixels.data()),
            static_cast<std::streamsize>(result.pixels.size()));
  if (!file || magic != "P5" || largest != UINT8_MAX) {
    throw std::runtime_error{"can't read " + path + "; set MUSTER_TEST_SAMPLES to the folder that has it"};
  }
  return result;
}

}  // namespace muster::tests
