#include "edges/edge_map.hpp"

#include <opencv2/core.hpp>

#include "console.hpp"

namespace muster::cli {
namespace {

// Shares of the highest value.
constexpr double faint_level = 0.125;
constexpr double bright_level = 0.8;

// Shares of the pixels.
constexpr double least_paper = 0.6;     // are bright, in a drawing
constexpr double least_backing = 0.25;  // are still zero, after JPEG

}  // namespace

edge_view edge_map::read(const frame& input) {
  warn_if_unlikely(input);
  cv::Mat edges = (input.pixels > 0) | (input.pixels < 0);
  if (!input.host_mask.empty()) edges &= input.host_mask;
  return staging_.upload(edges).as<std::uint8_t>();
}

void edge_map::warn_if_unlikely(const frame& input) {
  const staged_image image = staging_.upload(input.pixels);
  ranks_.survey(image);
  const double top = ranks_.full_span().highest;
  const auto share = [&](const value_test& test) {
    return counter_.count(image.view(), test) / static_cast<double>(input.pixels.total());
  };
  const double set = share(above(0)) + share(below(0));
  const double bright = share(above(bright_level * top));

  const char* cause = nullptr;
  if (top > 0 && bright > least_paper && bright < 1) {
    cause = "it looks like dark strokes on white; invert it";
  } else if (1 - set >= least_backing && share(between(0, faint_level * top)) > set / 2) {
    cause = "most of those are faint, like a JPEG's ringing; save the edges as PNG";
  } else if (set > 1 - least_paper) {
    cause = "it looks like a photograph or a filled shape; leave out --edges";
  }
  if (cause == nullptr) return;
  say(input.path,
      fmt::format("--edges takes every pixel that isn't zero for an edge, which is {:.3g}% of this image: {}",
                  100 * set, cause));
}

}  // namespace muster::cli
