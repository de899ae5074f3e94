// Stands in for libFuzzer's main: runs a harness once on each file that is named.

#include <cstdio>
#include <exception>

#include "tests/check/fuzz/harness.hpp"

int main(int argument_count, char** arguments) {
  try {
    if (argument_count < 2) throw std::invalid_argument("name the files to replay");
    for (const char* path : std::span(arguments + 1, arguments + argument_count)) {
      std::puts(path);
      const std::string input = muster::check::ptx::harness::read_file(path);
      LLVMFuzzerTestOneInput(reinterpret_cast<const std::uint8_t*>(input.data()), input.size());
    }
    return 0;
  } catch (const std::exception& error) {
    std::puts(error.what());
    return 1;
  }
}
