#include "io/image_file.hpp"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <opencv2/imgcodecs.hpp>
#include <opencv2/imgproc.hpp>
#include <system_error>

#include "io/decoder_messages.hpp"
#include "io/inputs.hpp"

namespace muster::cli {
namespace {

namespace fs = std::filesystem;

// Unlike IMREAD_UNCHANGED, these turn the image upright, and drop its alpha.
constexpr int own_depth_and_colour = cv::IMREAD_ANYDEPTH | cv::IMREAD_ANYCOLOR;

bool has_more_pages(const std::string& path) {
  try {
    return cv::imcount(path) > 1;
  } catch (const cv::Exception&) {
    return true;  // the first page was read, so the fault is in a later one
  }
}

cv::Mat decode(const std::string& path, std::vector<std::string>& notes) {
  cv::Mat image;
  bool more_pages = false;
  collect_decoder_messages(notes, [&] {
    image = cv::imread(path, own_depth_and_colour);
    more_pages = !image.empty() && has_more_pages(path);
  });
  for (std::string& line : notes) line.insert(0, "the decoder says: ");
  if (image.empty()) {
    throw std::runtime_error{
        cv::haveImageReader(path)
            ? "can't be decoded: it is damaged, cut off, or has an unsupported pixel type"
            : "not an image, or not in a format that muster reads"};
  }
  if (more_pages) notes.emplace_back("the file has several pages, and only the first page was read");
  if (image.depth() == CV_64F) {
    image.convertTo(image, CV_32F);
    notes.emplace_back("64-bit floats were rounded to 32 bits");
  }
  return image;
}

cv::Mat gray_of(const cv::Mat& image) {
  if (image.channels() == 1) return image;
  cv::Mat gray;
  if (image.depth() == CV_8U || image.depth() == CV_16U || image.depth() == CV_32F) {
    cv::cvtColor(image, gray, cv::COLOR_BGR2GRAY);
    return gray;
  }
  // cvtColor takes no signed integers.
  cv::Mat as_floats;
  image.convertTo(as_floats, CV_32F);
  cv::cvtColor(as_floats, gray, cv::COLOR_BGR2GRAY);
  gray.convertTo(gray, image.depth());
  return gray;
}

std::string cause_of(const cv::Exception& error) {
  if (error.func == "validateInputImageSize") {
    return "too large: the limit is 2^30 (1073741824) pixels, and 2^20 (1048576) on a side";
  }
  return "can't be decoded: " + error.err;
}

std::string format_of(const std::string& path) {
  const std::string extension = lowercase_extension(path);
  return extension.empty() ? ".png" : extension;
}

}  // namespace

decoded_image read_image(const std::string& path, const read_options& options) {
  decoded_image result;
  try {
    check_input(path, "image");
    const cv::Mat image = decode(path, result.notes);
    result.pixels = options.colour ? image : gray_of(image);
    if (options.original) result.original = image;
  } catch (const cv::Exception& error) {
    result.failure = cause_of(error);
  } catch (const std::exception& error) {
    result.failure = error.what();
  }
  return result;
}

std::size_t decoded_image::peak_bytes() const {
  // A gray image may have been colour while it was decoded.
  constexpr std::size_t colour_channels = 3;
  return pixels.total() * pixels.elemSize1() * colour_channels;
}

bool seems_an_image(const std::string& path) {
  std::error_code ignored;
  if (fs::is_directory(path, ignored)) return false;
  if (fs::path{path}.has_extension() && can_write_image(path)) return true;
  return fs::is_regular_file(path, ignored) && access(path.c_str(), R_OK) == 0 && cv::haveImageReader(path);
}

bool can_write_image(const std::string& path) { return cv::haveImageWriter(format_of(path)); }

bool keeps_every_value(const std::string& path) {
  constexpr std::array exact_formats{".png", ".tif", ".tiff", ".bmp", ".pgm", ".pnm"};
  return std::ranges::find(exact_formats, format_of(path)) != exact_formats.end();
}

bool keeps_gray_tones(const std::string& path) {
  const std::string format = format_of(path);
  return keeps_every_value(path) || format == ".jpg" || format == ".jpeg" || format == ".webp";
}

bool holds_16_bits(const std::string& path) { return keeps_every_value(path) && format_of(path) != ".bmp"; }

std::string encode_image(const std::string& path, const cv::Mat& image) {
  std::vector<unsigned char> bytes;
  if (!cv::imencode(format_of(path), image, bytes)) throw std::runtime_error{"can't encode " + path};
  return {bytes.begin(), bytes.end()};
}

}  // namespace muster::cli
