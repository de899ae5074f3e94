#include "check/command/stand_ins.hpp"

#include <fmt/core.h>

#include <cstdlib>
#include <stdexcept>

namespace muster::check {
namespace {

namespace fs = std::filesystem;

constexpr const char* runtime = "libcudart.so.13";
constexpr const char* driver = "libcuda.so.1";

fs::path find_stand_ins() {
  const fs::path home = fs::read_symlink("/proc/self/exe").parent_path();
  for (const char* const relative : {MUSTER_INSTALLED_STAND_INS, MUSTER_BUILT_STAND_INS}) {
    const fs::path folder = home / relative;
    if (fs::exists(folder / runtime) && fs::exists(folder / driver)) return folder;
  }
  throw std::runtime_error{fmt::format("{} and {} are missing from {}; install muster-check again", runtime,
                                       driver,
                                       (home / MUSTER_INSTALLED_STAND_INS).lexically_normal().string())};
}

std::pair<std::string, std::string> prepended(const char* variable, const std::string& first) {
  const char* const rest = std::getenv(variable);
  return {variable, rest != nullptr && *rest != '\0' ? fmt::format("{}:{}", first, rest) : first};
}

}  // namespace

std::map<std::string, std::string> stand_in_environment(const fs::path& scratch) {
  // The loader splits its lists at spaces and colons, with no way to escape them, so it is given links.
  const fs::path installed = find_stand_ins();
  const fs::path links = scratch / "lib";
  fs::create_directory(links);
  for (const fs::path library : {runtime, driver}) {
    fs::create_symlink(installed / library, links / library);
    fs::create_symlink(installed / library, links / library.stem());
  }
  return {
      // Preloading outranks a program's own RPATH. The search path is for dlopen("libcuda.so").
      prepended("LD_PRELOAD", fmt::format("{}:{}", (links / runtime).string(), (links / driver).string())),
      prepended("LD_LIBRARY_PATH", links),
      // AddressSanitizer would insist on being loaded first.
      prepended("ASAN_OPTIONS", "verify_asan_link_order=0"),
      // For a program that opens the real driver by its full path.
      {"CUDA_VISIBLE_DEVICES", "-1"},
  };
}

}  // namespace muster::check
