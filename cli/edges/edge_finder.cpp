#include "edges/edge_finder.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "console.hpp"
#include "edges/edge_contrast.hpp"

namespace muster::cli {
namespace {

constexpr const char* edge_group = "Edges";

constexpr double least_default_blur = 1.4;
constexpr double surprising_blur = 3;
constexpr double high_per_low = 2;

// A blur reaches three sigmas; the gradient and the comparison with its neighbours add a pixel each.
int reach_of(double sigma) { return static_cast<int>(std::ceil(3 * sigma)) + 2; }

double default_blur(const frame& input, const edge_defaults& defaults) {
  constexpr double longest_strip = 4;  // past this shape, length says nothing of the size of what is shown
  const double size =
      std::min(diagonal_of(input), longest_strip * std::min(input.pixels.cols, input.pixels.rows));
  const double by_size = std::max(size / defaults.diagonal_per_blur, least_default_blur);
  return rounded(std::min(by_size, defaults.most_blur), 2);
}

}  // namespace

void add_edge_flags(flag_set& flags, edge_options& options) {
  flags.add_number({"--blur", "SIGMA", "Smooth the image first, by this many pixels; 0 for none", edge_group},
                   options.blur, 0.0, max_blur_sigma);
  flags.add_number({"--low", "L", "An edge's gradient is above L all along (default: half of H)", edge_group},
                   options.low, 0.0, largest_value);
  flags.add_number({"--high", "H", "An edge's gradient is above H somewhere (default: twice L)", edge_group},
                   options.high, 0.0, largest_value);
  flags.add_switch({"--l2", "", "Measure the gradient by its true length, not |gx| + |gy|", edge_group},
                   options.l2);
}

double diagonal_of(const frame& input) { return std::hypot(input.pixels.cols, input.pixels.rows); }

edge_finder::edge_finder(context& context, const edge_options& options, const edge_defaults& defaults)
    : context_(context), options_(options), defaults_(defaults), input_(context), counter_(context) {
  if (options.low && options.high && *options.low > *options.high) {
    say(fmt::format("--low {} is above --high {}, so the two are swapped", *options.low, *options.high));
  }
}

blurred_image edge_finder::blur(const frame& input, choices& chosen) {
  const double sigma = chosen.settle("--blur", options_.blur, default_blur(input, defaults_));
  const bool has_threshold = options_.low || options_.high;
  if (has_threshold && !options_.blur && sigma > surprising_blur) {
    say(input.path,
        "--low and --high apply after the blur, which at this size lowers gradients a lot; see --blur");
  }
  const unsigned_image image = input_.prepare(
      input, reach_of(sigma), sigma == 0 && has_threshold ? integer_steps::own : integer_steps::widened);
  if (image.typical_width == 0)
    say(input.path, "every pixel has the same value; note that transparency is ignored");
  blurred_image result{sigma > 0 ? apply_blur(image.pixels, sigma) : image.pixels,
                       {.norm = options_.l2 ? gradient_norm::l2 : gradient_norm::l1, .mask = image.mask},
                       sigma};

  double high = options_.high.value_or(options_.low.value_or(0) * high_per_low);
  if (!has_threshold) high = rounded(choose_high(result, image.typical_width * image.gain) / image.gain, 3);
  const auto scaled = [&](double threshold) { return std::min(threshold * image.gain, past_any_gradient); };
  result.canny.low = scaled(chosen.settle("--low", options_.low, high / high_per_low));
  result.canny.high = scaled(chosen.settle("--high", options_.high, high));
  return result;
}

edge_view edge_finder::find(const frame& input, choices& chosen) { return apply_canny(blur(input, chosen)); }

staged_image edge_finder::apply_blur(const staged_image& image, double sigma) {
  resize(context_, blurred_, image.size);
  gaussian_blur(context_, image.as<std::uint16_t>(), blurred_, {.sigma = sigma});
  return {reinterpret_cast<const std::byte*>(blurred_.data()), blurred_.memory(), sample_type::uint16, 1,
          image.size};
}

edge_view edge_finder::apply_canny(const blurred_image& image) {
  resize(context_, edges_, image.pixels.size);
  image.pixels.visit_unsigned([&](auto pixels) { canny(context_, pixels, edges_, image.canny); });
  return edges_.view();
}

double edge_finder::choose_high(const blurred_image& image, double typical_width) {
  const auto count_edges_above = [&](double gradient) {
    blurred_image trial = image;
    trial.canny.low = trial.canny.high = gradient;
    return counter_.count(apply_canny(trial));
  };
  const mask_view mask = image.canny.mask;
  const extent size = image.pixels.size;
  const double area =
      mask.data() != nullptr ? counter_.count(mask) : static_cast<double>(size.width) * size.height;
  return high_threshold_for({area, image.sigma, typical_width, count_edges_above}, defaults_.share_of_strong);
}

}  // namespace muster::cli
