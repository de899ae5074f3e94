#include "check/command/files.hpp"

#include <algorithm>
#include <cctype>
#include <cerrno>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <system_error>

namespace muster::check {

namespace fs = std::filesystem;

std::string read_file(const fs::path& path) {
  const std::ifstream file{path, std::ios::binary};
  if (!file || fs::is_directory(path)) {
    const int problem = file ? EISDIR : errno;
    throw std::system_error(problem, std::generic_category(), "can't read " + path.string());
  }
  std::ostringstream text;
  text << file.rdbuf();
  return std::move(text).str();
}

bool is_plain_path(std::string_view path) {
  return std::ranges::all_of(path, [](unsigned char byte) {
    return std::isalnum(byte) != 0 ||
           std::string_view{"/._-+"}.find(static_cast<char>(byte)) != std::string_view::npos;
  });
}

scratch_folder::scratch_folder() {
  std::error_code unusable;
  fs::path parent = fs::canonical(fs::temp_directory_path(unusable), unusable);
  if (unusable || !is_plain_path(parent.native())) parent = fs::canonical("/tmp");
  std::string name = parent / "muster-check-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) {
    throw std::system_error(errno, std::generic_category(), "can't make a folder in " + parent.string());
  }
  path_ = name;
}

scratch_folder::~scratch_folder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

}  // namespace muster::check
