#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace muster::check {

// Throws std::system_error.
std::string read_file(const std::filesystem::path& path);

// Whether the loader's lists of paths, and the shell commands that nvcc writes, would take it as it is.
bool is_plain_path(std::string_view path);

// A temporary folder with a plain path. It is removed with all that is in it.
class scratch_folder {
 public:
  scratch_folder();
  scratch_folder(const scratch_folder&) = delete;
  scratch_folder& operator=(const scratch_folder&) = delete;
  ~scratch_folder();

  [[nodiscard]] const std::filesystem::path& path() const { return path_; }

 private:
  std::filesystem::path path_;
};

}  // namespace muster::check
