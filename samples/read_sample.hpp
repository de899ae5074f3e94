#pragma once

// Reads the PGM files that the build makes from this folder, and from $MUSTER_TEST_DATA if that is there.
// MUSTER_SAMPLES names another folder to look in. A file that can't be read throws.

#include <cstdint>
#include <string>
#include <vector>

namespace muster::samples {

struct gray_photograph {
  int width = 0;
  int height = 0;
  std::vector<std::uint8_t> pixels;
};

// In metres, with north at the top. No sample has nodata.
struct terrain {
  int width = 0;
  int height = 0;
  double cell_x = 0;
  double cell_y = 0;
  std::vector<float> heights;
};

// Whether NAME.pgm is there.
bool has_sample(const std::string& name);

// "camera", "rocket" or "coins"; or from the test data a photograph, such as "facade", or a reference mask,
// such as "zion_srtm_degrees.alt10.az250.march_bilinear".
gray_photograph read_sample(const std::string& name);

// "jacksboro"; or from the test data "mountain_30m_albers", "bilbao_buildings_2m5" or "zion_srtm_degrees".
terrain read_terrain(const std::string& name);

}  // namespace muster::samples
