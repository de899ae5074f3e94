#include "edges/edge_contrast.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numbers>

namespace muster::cli {
namespace {

// Sobel's own smoothing is about that of this blur.
constexpr double sobel_sigma = 0.7;

// Edges lie a few sigmas apart at the closest, so these are counts for each area / sigma. Noise has about
// 0.5.
constexpr double strong_density = 0.01;
constexpr double texture_density = 0.17;

// The strongest outline is this long, as a share of the image's side: longer than that of a hot pixel.
constexpr double strongest_length = 0.1;

constexpr double times_texture = 2.5;
constexpr double most_of_strongest = 0.55;

// A step lower than this share of the values' span is taken for banding in a smooth slope.
constexpr double faintest_step = 0.03;

// One higher than this is an edge however bold the others are, as a page's border is beside its print.
constexpr double plain_step = 0.2;

constexpr double rungs_per_doubling = 2;

double gradient_at(double rung) { return std::exp2(rung / rungs_per_doubling); }

// The gradient that a given number of edge pixels exceed. Each count costs a Canny, so it bisects a ladder of
// gradients, remembers the rungs, and interpolates between the last two.
class gradient_ranks {
 public:
  explicit gradient_ranks(const edge_survey& image) : image_(image) {}

  double exceeded_by(double pixels) {
    int below = -1;  // more than `pixels` exceed this rung, and no more exceed `above`
    int above = static_cast<int>(rungs_per_doubling * std::log2(past_any_gradient));
    while (above - below > 1) {
      const int middle = (below + above) / 2;
      (count_at(middle) > pixels ? below : above) = middle;
    }
    if (below < 0) return 0;
    return gradient_at(below + (count_at(below) - pixels) / (count_at(below) - count_at(above)));
  }

 private:
  double count_at(int rung) {
    const auto [place, is_new] = counts_.try_emplace(rung);
    if (is_new) place->second = image_.count_edges_above(gradient_at(rung));
    return place->second;
  }

  const edge_survey& image_;
  std::map<int, double> counts_;
};

}  // namespace

double high_threshold_for(const edge_survey& image, double share_of_strong) {
  gradient_ranks ranks{image};
  const double sigma = std::max(image.sigma, sobel_sigma);
  const double strong = ranks.exceeded_by(strong_density * image.area / sigma);
  const double texture = ranks.exceeded_by(texture_density * image.area / sigma);
  const double strongest = ranks.exceeded_by(strongest_length * std::sqrt(image.area));

  // Sobel gives eight times the slope, and that of a blurred step is its height over sigma √(2π).
  const double full_step = image.typical_width * 8 / (sigma * std::sqrt(2 * std::numbers::pi));
  const double bold = std::min(share_of_strong * strong, plain_step * full_step);

  // The limit is for a pattern, such as a fine checkerboard, that is all edges and so seems all texture.
  const double wanted = std::min(std::max(bold, times_texture * texture), most_of_strongest * strongest);
  return std::max(wanted, faintest_step * full_step);
}

}  // namespace muster::cli
