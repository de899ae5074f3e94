#pragma once

#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

namespace muster::cli {

struct read_options {
  bool colour = false;    // leave colour as it is, instead of making it gray
  bool original = false;  // also keep the image as it was before that
};

struct decoded_image {
  cv::Mat pixels;  // gray or BGR, upright, of a type that the library reads
  cv::Mat original;
  std::vector<std::string> notes;  // for the user, the decoder's warnings among them
  std::string failure;             // why there are no pixels

  [[nodiscard]] std::size_t peak_bytes() const;
};

// Prints nothing, and reports a bad file in the result, so any thread may call it.
decoded_image read_image(const std::string& path, const read_options& options);

// Whether a folder's entry is meant as an image, by its extension or else its first bytes.
bool seems_an_image(const std::string& path);

// The extension picks the format, and a path without one gets PNG.
bool can_write_image(const std::string& path);
bool keeps_every_value(const std::string& path);  // of an 8-bit gray image
bool keeps_gray_tones(const std::string& path);   // those formats, and the lossy ones for photographs
bool holds_16_bits(const std::string& path);
std::string encode_image(const std::string& path, const cv::Mat& image);

}  // namespace muster::cli
