#pragma once

// The height maps and suns that both back ends' timings of shadows use.

#include <array>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "muster/shadows.hpp"

namespace muster::bench {

inline constexpr int terrain_side = 8192;
inline constexpr cell_size terrain_cell{30, 30};
inline constexpr sun_position usual_sun{250, 10};

// The axes, the diagonals, just off both, and between them.
inline constexpr std::array timed_azimuths{0.,   1.,   30.,  44.,     45.,  89.,  90.,  110., 135.,
                                           160., 180., 200., 225.001, 226., 250., 270., 315.};

struct shadow_case {
  std::string work;
  cv::Mat heights;
  sun_position sun = usual_sun;
  shadow_method method = shadow_method::sweep;
  cv::Mat mask = {};

  // `placed_mask` is `mask`, in the memory of the context at hand.
  [[nodiscard]] shadow_options options(mask_view placed_mask = {}) const {
    return {.cell_size = terrain_cell, .method = method, .mask = placed_mask};
  }
};

// The mountain raster of the test data, mirror-tiled to the right and down. Without it, the project's own
// sample stands in, and the case's name says so.
shadow_case terrain_case(int side, shadow_method method = shadow_method::sweep);

shadow_case with_sun(const shadow_case& plain, sun_position sun);

// The same size with noise, with half of it nodata, with a mask, and under a sun at 1°.
std::vector<shadow_case> hostile_cases(const shadow_case& plain);

// Flat ground with one pole, whose shadow crosses the map. No ray can stop for being above everything.
shadow_case pole_case(int side, shadow_method method);

// The winter solstice at the mountain's latitude, in half hours.
std::vector<weighted_sun> winter_day();

// These write to a matrix that they allocate unless it has the right size and type.
void shadows_on_cpu(cpu_context& cpu, const shadow_case& timed, cv::Mat& shadows);
void hours_on_cpu(cpu_context& cpu, const shadow_case& timed, cv::Mat& hours);

// For packed matrices.
bool same_bytes(const cv::Mat& first, const cv::Mat& second);

// The share of cells on which two masks agree.
double agreement(const cv::Mat& first, const cv::Mat& second);

}  // namespace muster::bench
