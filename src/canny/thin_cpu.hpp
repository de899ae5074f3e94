#pragma once

// Canny a pixel at a time, for frames so thin that rows of 64-bit words would be mostly padding. The output
// holds each pixel's strength until the end.

#include <cstdint>

#include "canny/ridge.hpp"
#include "core/work_split.hpp"

namespace muster::detail {

// `stack` has room for every pixel of the frame, and none is pushed twice.
template <class Pixel>
void trace_thin_frame(const canny_job<Pixel>& job, int frame, int* stack) {
  const image_view<std::uint8_t>& states = job.output.edges;
  const int width = states.width();
  int count = 0;
  const auto set = [&](int x, int y, strength state) {
    states(x, y, frame) = static_cast<std::uint8_t>(state);
    if (state == strength::strong) stack[count++] = y * width + x;
  };
  const auto is = [&](int x, int y, strength state) { return strength{states(x, y, frame)} == state; };

  for (int y = 0; y < states.height(); ++y) {
    for (int x = 0; x < width; ++x) set(x, y, strength_at(job, x, y, frame));
  }
  while (count > 0) {
    const int place = stack[--count];
    for (int y = larger(place / width - 1, 0); y < smaller(place / width + 2, states.height()); ++y) {
      for (int x = larger(place % width - 1, 0); x < smaller(place % width + 2, width); ++x) {
        if (is(x, y, strength::weak)) set(x, y, strength::strong);
      }
    }
  }
  for (int y = 0; y < states.height(); ++y) {
    for (int x = 0; x < width; ++x) job.output.write(x, y, frame, is(x, y, strength::strong));
  }
}

template <class Pixel>
void trace_thin_frames_on_cpu(call& call, const canny_job<Pixel>& job) {
  constexpr std::int64_t grain = 1 << 12;
  const std::int64_t pixels = region_of(job.image).frame_items();
  const auto split = work_split::of(call, job.image.batch(), pixels, grain, 1);
  int* stacks = call.scratch<int>(pixels * split.workers);
  for_each_piece(call, split, [&](std::int64_t worker, int frame, int /*part*/) {
    trace_thin_frame(job, frame, stacks + worker * pixels);
  });
}

}  // namespace muster::detail
