#include "io/inputs.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "console.hpp"
#include "io/image_file.hpp"

namespace muster::cli {
namespace {

namespace fs = std::filesystem;

std::vector<std::string> images_in(const std::string& folder) {
  std::vector<std::string> images;
  std::vector<std::string> others;
  for (const fs::directory_entry& entry : fs::directory_iterator{folder}) {
    const std::string name = entry.path().filename().string();
    if (name.starts_with('.')) continue;
    if (seems_an_image(entry.path().string())) {
      images.push_back(entry.path().string());
    } else {
      others.push_back(name);
    }
  }
  if (others.size() == 1) say(folder, fmt::format("skipped {}, which isn't an image", others.front()));
  if (others.size() > 1) {
    say(folder, fmt::format("skipped {} entries that aren't images, such as {}", others.size(),
                            std::ranges::min(others)));
  }
  std::ranges::sort(images);
  return images;
}

}  // namespace

std::vector<std::string> list_inputs(const std::vector<std::string>& arguments) {
  std::vector<std::string> paths;
  for (const std::string& argument : arguments) {
    std::vector<std::string> found;
    try {
      if (fs::is_directory(argument)) found = images_in(argument);
    } catch (const fs::filesystem_error&) {
      found.clear();  // reading the argument itself then gives the cause
    }
    if (found.empty()) found.push_back(argument);
    paths.insert(paths.end(), found.begin(), found.end());
  }
  return paths;
}

}  // namespace muster::cli
