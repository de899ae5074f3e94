#pragma once

// Every operation on frames, at its usual settings, in a form that serves any context, size, depth and mask.

#include <cstddef>
#include <functional>
#include <opencv2/core/mat.hpp>
#include <span>
#include <string>
#include <vector>

#include "frames.hpp"
#include "muster/context.hpp"
#include "timing.hpp"

namespace muster::bench {

// Camera, tiled. The frames of a batch are successive crops of it, so that no two are alike.
struct frame_shape {
  frame_size size;
  int batch = 1;
  bool is_masked = false;  // by the ellipse that fills the frame
  bool is_deep = false;    // 16 bits, with noise in the low byte

  [[nodiscard]] double pixels() const { return 1.0 * size.width * size.height * batch; }
};

// A call that owns its input and its output.
struct prepared_call {
  work_function run;
  std::function<std::vector<std::byte>()> result_sync;
};

struct frame_operation {
  std::string name;
  prepared_call (*prepare_shallow)(context&, const frame_shape&);
  prepared_call (*prepare_deep)(context&, const frame_shape&) = nullptr;
  bool takes_mask = true;

  [[nodiscard]] bool takes(const frame_shape& shape) const {
    return (takes_mask || !shape.is_masked) && (prepare_deep != nullptr || !shape.is_deep);
  }

  // Runs it once, and requires the result of another context, on the CPU.
  [[nodiscard]] prepared_call checked(context& context, const frame_shape& shape) const;
};

std::span<const frame_operation> frame_operations();
const frame_operation& frame_operation_named(const std::string& name);

}  // namespace muster::bench
