#pragma once

// What the arguments ask for, as plain values.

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

// Common to every command that reads images.
struct batch_options {
  std::string command_name;
  std::vector<std::string> inputs;
  table_options table;
  device_choice device;
  int threads = 0;
  std::optional<std::string> mask;
  std::optional<std::string> draw;
};

struct points_options {
  std::optional<double> above;
  std::optional<double> below;
};

struct histogram_command_options {
  static constexpr int default_bins = 256;
  static constexpr int most_bins = 1 << 24;

  int bins = default_bins;
  std::optional<double> low;  // both or neither
  std::optional<double> high;
  bool gray = false;
  std::optional<std::string> plot;
};

struct keypoints_options {
  std::optional<double> threshold;
  bool no_suppress = false;
  std::optional<std::int64_t> max;
};

}  // namespace muster::cli
