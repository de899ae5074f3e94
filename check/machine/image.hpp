#pragma once

#include <array>
#include <cstdint>

namespace muster::check {

enum class channel_kind { signed_integer, unsigned_integer, floating };
enum class edge_mode { wrap, clamp, mirror, border };

// What a texture or surface object refers to. A CUDA array is an ordinary allocation, laid out in rows.
struct image {
  std::uint64_t address = 0;
  std::array<std::uint64_t, 3> extent{1, 1, 1};  // in elements; layers count as depth
  std::uint64_t row_bytes = 0;                   // the pitch. A slice is extent[1] rows.
  int channels = 1;
  int channel_bytes = 1;
  channel_kind kind = channel_kind::unsigned_integer;

  // For textures.
  bool is_linear_memory = false;  // cudaResourceTypeLinear, which reads as zero outside
  bool normalises_values = false;
  bool normalises_coordinates = false;
  bool interpolates = false;  // a fetch is then refused as unsupported
  std::array<edge_mode, 3> edges{edge_mode::clamp, edge_mode::clamp, edge_mode::clamp};
  std::array<float, 4> border{};
};

}  // namespace muster::check
