#include "registry.hpp"

#include <cuda_runtime_api.h>

#include <cstdio>
#include <map>
#include <string>
#include <utility>

namespace {

// By name and version.
auto& bodies() {
  static std::map<std::pair<std::string, std::string>, corpus::body> all;
  return all;
}

}  // namespace

bool corpus::add_case(const char* name, body faulty, body correct) {
  if (faulty != nullptr) bodies()[{name, "fault"}] = faulty;
  bodies()[{name, "correct"}] = correct;
  return true;
}

int main(int count, char** arguments) {
  const auto chosen = count == 3 ? bodies().find({arguments[1], arguments[2]}) : bodies().end();
  if (chosen == bodies().end()) {
    std::puts("The arguments are one of:");
    for (const auto& [key, body] : bodies()) std::printf("  %s %s\n", key.first.c_str(), key.second.c_str());
    return 2;
  }
  const bool right =
      chosen->second() && cudaDeviceSynchronize() == cudaSuccess && cudaGetLastError() == cudaSuccess;
  std::puts(right ? "ok" : "wrong");
  // A fault may give any result, so its exit status is left to the checker.
  return right || chosen->first.second == "fault" ? 0 : 1;
}
