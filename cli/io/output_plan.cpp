#include "io/output_plan.hpp"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <filesystem>
#include <map>

#include "errors.hpp"
#include "io/image_file.hpp"
#include "io/inputs.hpp"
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

bool is_geotiff(const output_request& output) { return output.content == output_request::kind::geotiff; }

void check_format(const output_request& output) {
  const auto refuse = [&](const char* fault, const char* endings) {
    throw usage_error{fmt::format("{} {} {}; end it in {}", output.flag, output.path, fault, endings)};
  };
  if (is_geotiff(output)) {
    const std::string extension = lowercase_extension(output.path);
    if (!extension.empty() && extension != ".tif" && extension != ".tiff")
      refuse("would hold a GeoTIFF", ".tif, or use --draw for a picture");
    return;
  }
  const bool is_exact = output.content == output_request::kind::exact_image;
  const char* const endings = is_exact ? ".png, .tif, .bmp or .pgm" : ".png, .jpg or .tif";
  if (!can_write_image(output.path)) refuse("has no known image format", endings);
  if (is_exact && !keeps_every_value(output.path))
    refuse("is in a format that may change the result's values", endings);
  if (output.content == output_request::kind::gray_image && !keeps_gray_tones(output.path))
    refuse("is in a format that isn't written for gray images", endings);
}

void check_single_file(const output_request& output, std::size_t input_count) {
  if (input_count > 1) {
    throw usage_error{
        fmt::format("{0} {1} names one {3}, but there are {2} inputs; give a folder, as in {0} {3}s/",
                    output.flag, output.path, input_count, is_geotiff(output) ? "raster" : "picture")};
  }
  check_format(output);
}

}  // namespace

output_plan::output_plan(const batch_options& options, const std::vector<std::string>& inputs,
                         const std::vector<output_request>& outputs) {
  claims files;
  for (const std::string& input : inputs) files.read(input, "the input " + input);
  if (options.mask) files.read(*options.mask, "the mask " + *options.mask);
  if (options.table) {
    const std::string& path = options.table->path;
    files.write(path, path == "-" ? "the table on standard output" : "the table " + path);
  }

  for (const output_request& output : outputs) {
    if (names_folder(output.path)) {
      folders_.push_back(output.path);
    } else {
      check_single_file(output, inputs.size());
    }
    for (const std::string& input : inputs) {
      const std::string path = path_of(output, input);
      files.write(path, fmt::format("{} {} (of {})", output.flag, path, input));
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

std::string output_plan::path_of(const output_request& output, const std::string& input) const {
  if (std::ranges::find(folders_, output.path) == folders_.end()) return output.path;
  // The input's extension stays, so that a.jpg and a.png get different outputs.
  const std::string name = fmt::format("{}.{}.{}", fs::path{input}.filename().string(), output.label,
                                       is_geotiff(output) ? "tif" : "png");
  return (fs::path{output.path} / name).string();
}

}  // namespace muster::cli
