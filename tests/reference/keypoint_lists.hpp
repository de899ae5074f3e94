#pragma once

// Plain, slow statements of local maxima, and of what thins out and refines a list of keypoints.

#include <cstddef>
#include <vector>

#include "muster/local_maxima.hpp"
#include "muster/refine.hpp"
#include "support/picture.hpp"

namespace muster::tests::reference {

template <class T>
picture<double> as_doubles(const picture<T>& image) {
  return {image.width, image.height, {image.pixels.begin(), image.pixels.end()}};
}

// It ignores the mask.
std::vector<keypoint> peaks(const picture<double>& scores, const local_maxima_options& options);

std::vector<keypoint> spaced(const std::vector<keypoint>& items, double min_distance, std::size_t count);

std::vector<keypoint> best_of_cells(const std::vector<keypoint>& items, int cell_size, std::size_t count);

std::vector<keypoint> refined_corners(const picture<double>& image, std::vector<keypoint> corners,
                                      const refine_corners_options& options);

std::vector<keypoint> refined_peaks(const picture<double>& scores, std::vector<keypoint> items);

}  // namespace muster::tests::reference
