#include "io/output_plan.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "errors.hpp"
#include "io/image_file.hpp"
#include "io/output_file.hpp"

namespace muster::cli {
namespace {

namespace fs = std::filesystem;

// The same for all names of one file, whether or not it exists yet. Empty for a device such as /dev/null or
// a terminal, which holds nothing to lose.
std::string identity_of(const fs::path& place) {
  std::error_code failure;
  fs::path resolved = fs::weakly_canonical(fs::absolute(place, failure), failure);
  if (failure) resolved = place;
  // The resolved name finds a file that is reached through a folder still to be made, as in new/../old.png.
  struct stat file{};
  if (stat(place.c_str(), &file) != 0 && stat(resolved.c_str(), &file) != 0) return resolved.string();
  return S_ISCHR(file.st_mode) ? "" : fmt::format("{}:{}", file.st_dev, file.st_ino);
}

// The files that are spoken for, each with the words that describe its role.
class claims {
 public:
  void read(const std::string& path, const std::string& role) { roles_.emplace(identity_of(path), role); }

  void write(const std::string& path, const std::string& role) {
    const std::string identity = identity_of(landing_place(path));
    if (identity.empty()) return;
    const auto [claim, is_new] = roles_.emplace(identity, role);
    if (!is_new) throw usage_error{fmt::format("{} would overwrite {}", role, claim->second)};
  }

 private:
  std::map<std::string, std::string> roles_;
};

bool names_folder(const std::string& path) {
  std::error_code ignored;
  return path.ends_with('/') || fs::is_directory(path, ignored);
}

void check_single_picture(const picture_request& picture, std::size_t input_count) {
  if (input_count > 1) {
    throw usage_error{
        fmt::format("{0} {1} names one picture, but there are {2} images; give a folder, as in "
                    "{0} pictures/",
                    picture.flag, picture.path, input_count)};
  }
  if (picture.is_result && !keeps_every_value(picture.path)) {
    const char* const fault = can_write_image(picture.path)
                                  ? "is in a format that may change the result's values"
                                  : "has no known image format";
    throw usage_error{
        fmt::format("{} {} {}; end it in .png, .tif, .bmp or .pgm", picture.flag, picture.path, fault)};
  }
  if (!can_write_image(picture.path)) {
    throw usage_error{fmt::format("{} {} has no known image format; end it in .png, .jpg or .tif",
                                  picture.flag, picture.path)};
  }
}

}  // namespace

output_plan::output_plan(const batch_options& options, const std::vector<std::string>& inputs,
                         const std::vector<picture_request>& pictures) {
  claims files;
  for (const std::string& input : inputs) files.read(input, "the input " + input);
  if (options.mask) files.read(*options.mask, "the mask " + *options.mask);
  if (options.table) {
    const std::string& path = options.table->path;
    files.write(path, path == "-" ? "the table on standard output" : "the table " + path);
  }

  for (const picture_request& picture : pictures) {
    if (names_folder(picture.path)) {
      folders_.push_back(picture.path);
    } else {
      check_single_picture(picture, inputs.size());
    }
    for (const std::string& input : inputs) {
      const std::string path = path_of(picture, input);
      files.write(path, fmt::format("{} {} (of {})", picture.flag, path, input));
    }
  }
  make_folders();
}

void output_plan::make_folders() const {
  for (const std::string& folder : folders_) {
    std::error_code failure;
    fs::create_directories(folder, failure);
    if (failure) throw write_error{fmt::format("can't make the folder {}: {}", folder, failure.message())};
  }
}

std::string output_plan::path_of(const picture_request& picture, const std::string& input) const {
  if (std::ranges::find(folders_, picture.path) == folders_.end()) return picture.path;
  // The input's extension stays, so that a.jpg and a.png get different pictures.
  const std::string name = fmt::format("{}.{}.png", fs::path{input}.filename().string(), picture.label);
  return (fs::path{picture.path} / name).string();
}

}  // namespace muster::cli
