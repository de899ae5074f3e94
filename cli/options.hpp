#pragma once

// What the common arguments ask for, as plain values.

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace muster::cli {

enum class table_format : std::uint8_t { csv, json };

struct table_options {
  table_format format = table_format::csv;
  std::string path = "-";
};

struct device_choice {
  enum class kind : std::uint8_t { automatic, cpu, cuda };

  kind wanted = kind::automatic;
  int gpu_index = 0;
};

// A file to make of each input.
struct output_request {
  enum class kind : std::uint8_t {
    picture,
    exact_image,  // it is data, so its format must keep every value
    gray_image,   // it is for looking at too, so JPEG and WebP will do
    geotiff,
  };

  std::string flag;   // the option that asked for it
  std::string path;   // that option's value: a file, or a folder
  std::string label;  // names the file within a folder
  kind content = kind::picture;
};

// Common to every command that reads files.
struct batch_options {
  std::string command_name;
  std::vector<std::string> inputs;
  std::optional<table_options> table;  // unless the result is an image or a raster
  std::optional<std::string> image;    // -o, if it is
  device_choice device;
  int threads = 0;
  std::optional<std::string> mask;
  std::optional<std::string> draw;
};

}  // namespace muster::cli
