#pragma once

// Canny with a thread and a node for each pixel, for frames so thin or small that tiles would be mostly
// padding. The output holds each pixel's strength until the end.

#include <cstdint>

#include "canny/forest.cuh"
#include "canny/ridge.hpp"
#include "core/pixel_grid.cuh"

namespace muster::detail {

// A forest for each frame: its pixels in raster order.
struct pixel_forests {
  node_label* parents;
  std::int64_t nodes_per_frame;
  int width;

  [[nodiscard]] __device__ forest of(int frame) const { return {parents + frame * nodes_per_frame}; }
  [[nodiscard]] __device__ int index(int x, int y) const { return y * width + x; }
  [[nodiscard]] __device__ node_label label(int x, int y) const { return label_of(index(x, y)); }
};

template <class Pixel>
__global__ void grade_pixels(pixel_grid grid, canny_job<Pixel> job, pixel_forests forests) {
  grid.for_each([&](int x, int y, int frame) {
    const strength grade = strength_at(job, x, y, frame);
    job.output.edges(x, y, frame) = static_cast<std::uint8_t>(grade);
    forests.of(frame).parents[forests.index(x, y)] = grade == strength::strong ? edge_node : no_parent;
  });
}

__global__ static void join_pixels(pixel_grid grid, image_view<const std::uint8_t> grades,
                                   pixel_forests forests) {
  grid.for_each([&](int x, int y, int frame) {
    constexpr int earlier_neighbours = 4;
    if (strength{grades(x, y, frame)} == strength::none) return;
    for (int neighbour = 0; neighbour < earlier_neighbours; ++neighbour) {
      const int near_x = x + neighbour % 3 - 1;
      const int near_y = y + neighbour / 3 - 1;
      if (near_x >= 0 && near_x < grades.width() && near_y >= 0 &&
          strength{grades(near_x, near_y, frame)} != strength::none) {
        forests.of(frame).unite({forests.label(x, y), forests.label(near_x, near_y)});
      }
    }
  });
}

__global__ static void write_pixels(pixel_grid grid, edge_output output, pixel_forests forests) {
  grid.for_each([&](int x, int y, int frame) {
    output.write(x, y, frame, forests.of(frame).root_of(forests.label(x, y)) == edge_node);
  });
}

template <class Pixel>
void trace_thin_frames_on_gpu(call& call, const canny_job<Pixel>& job) {
  const std::int64_t nodes = region_of(job.image).frame_items();
  const pixel_forests forests{call.scratch<node_label>(nodes * job.image.batch()), nodes, job.image.width()};
  const pixel_grid grid{job.image.extent()};
  launch(call, grade_pixels<Pixel>, grid.shape(), grid, job, forests);
  launch(call, join_pixels, grid.shape(), grid, job.output.edges, forests);
  launch(call, write_pixels, grid.shape(), grid, job.output, forests);
}

}  // namespace muster::detail
