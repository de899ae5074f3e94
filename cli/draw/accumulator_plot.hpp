#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "muster/hough_lines.hpp"

namespace muster::cli {

// A chart of votes by theta and rho, with a ring around each of the lines. `votes` is in the context's
// memory, with a row for each angle. Where several cells share a pixel, it shows the highest.
cv::Mat plot_accumulator(context& context, image_view<const std::uint64_t> votes, const line_space& space,
                         const std::vector<line>& lines, const std::string& title);

}  // namespace muster::cli
