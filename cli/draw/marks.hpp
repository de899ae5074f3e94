#pragma once

// Results drawn on an 8-bit BGR canvas.

#include <opencv2/core/mat.hpp>
#include <vector>

#include "muster/hough_circles.hpp"
#include "muster/hough_lines.hpp"
#include "muster/hough_segments.hpp"
#include "muster/types.hpp"

namespace muster::cli {

// Paints one pixel magenta.
void mark_pixel(cv::Mat& canvas, int x, int y);

// Tints magenta the pixels that aren't zero in `region`.
void mark_region(cv::Mat& canvas, const cv::Mat& region);

// Replaces the canvas's right half with that of an 8-bit gray image, behind a yellow line.
void show_right_half(cv::Mat& canvas, const cv::Mat& gray);

// Rings, from small and cyan for the weakest to large and red for the strongest.
void mark_keypoints(cv::Mat& canvas, std::vector<keypoint> keypoints);

// Dims the canvas, and paints the pixels that aren't zero in `edges` yellow, thicker on a large canvas.
void mark_edges(cv::Mat& canvas, const cv::Mat& edges);

// These take the strongest first. It is red and ends up on top, and the colours go to cyan from there.
void mark_lines(cv::Mat& canvas, const std::vector<line>& lines);
void mark_segments(cv::Mat& canvas, const std::vector<segment>& segments);
void mark_circles(cv::Mat& canvas, const std::vector<circle>& circles);

}  // namespace muster::cli
