#pragma once

#include <functional>
#include <opencv2/core/mat.hpp>
#include <string>
#include <vector>

#include "io/table.hpp"
#include "muster/image.hpp"
#include "options.hpp"

namespace muster::cli {

// One input file, decoded.
struct frame {
  std::string path;
  table::text name;   // for the table's first column
  cv::Mat pixels;     // gray, or BGR if the file has colour and the command wants it
  cv::Mat host_mask;  // 255 where --mask admits a pixel; empty without a mask
  mask_view mask;     // the same, in the context's memory
};

// An image that a command makes of each input.
struct picture_request {
  output_request output;
  std::function<cv::Mat(const frame&)> render;
};

// The part of a command that differs from the others. An object serves one file after another, and so keeps
// its buffers. Several work side by side, so no result may depend on an earlier file. To fail a file, throw:
// the batch reports it under the file's name and goes on.
class command {
 public:
  command() = default;
  command(const command&) = delete;
  command(command&&) = delete;
  command& operator=(const command&) = delete;
  command& operator=(command&&) = delete;
  virtual ~command() = default;

  [[nodiscard]] virtual std::vector<std::string> columns() const = 0;
  [[nodiscard]] virtual bool wants_colour() const { return false; }

  // The pictures asked for, other than those of --draw and -o. They are rendered after process.
  [[nodiscard]] virtual std::vector<picture_request> pictures() const { return {}; }

  virtual void process(const frame& input, table& rows) = 0;

  // Draws the result of the last process on `canvas`, which shows that input in 8-bit BGR.
  virtual void draw(const frame& input, cv::Mat& canvas) = 0;

  // What -o saves of the last process, for a command that has no table.
  [[nodiscard]] virtual cv::Mat result_image() const { return {}; }
  [[nodiscard]] virtual output_request::kind result_content() const {
    return output_request::kind::exact_image;
  }
};

// A command whose result is an image, and not a table.
class image_command : public command {
 public:
  [[nodiscard]] std::vector<std::string> columns() const final { return {}; }
  void process(const frame& input, table& /*rows*/) final { result_ = make_image(input); }
  [[nodiscard]] cv::Mat result_image() const final { return result_; }

 private:
  virtual cv::Mat make_image(const frame& input) = 0;

  cv::Mat result_;
};

}  // namespace muster::cli
