#include "batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "command.hpp"
#include "console.hpp"
#include "device.hpp"
#include "each_file.hpp"
#include "errors.hpp"
#include "io/held_output.hpp"
#include "io/image_file.hpp"
#include "io/inputs.hpp"
#include "io/output_plan.hpp"
#include "io/read_ahead.hpp"
#include "muster/adapters/opencv.hpp"
#include "pixels/rescale.hpp"
#include "worker_pool.hpp"

namespace muster::cli {
namespace {

cv::Mat read_mask(const std::string& path) {
  const decoded_image image = read_image(path, {.colour = true});
  if (!report_reading(path, image.notes, image.failure))
    throw std::runtime_error{"--mask can't be read, so nothing was done"};
  cv::Mat excluded;
  cv::inRange(image.pixels, cv::Scalar::all(0), cv::Scalar::all(0), excluded);
  return ~excluded;
}

// Every worker reads it, and it may outlive the context that it came through.
image<std::uint8_t> place_mask(context& context, const cv::Mat& mask) {
  if (mask.empty()) return {};
  image<std::uint8_t> placed = upload(context, view_of<const std::uint8_t>(mask));
  context.sync();
  return placed;
}

std::vector<output_request> outputs_of(const std::vector<picture_request>& pictures) {
  std::vector<output_request> outputs(pictures.size());
  std::ranges::transform(pictures, outputs.begin(), &picture_request::output);
  return outputs;
}

// The command's own pictures, and then those of -o and --draw. `original` is the file's, for --draw.
std::vector<picture_request> pictures_of(const batch_options& options, worker& own, const cv::Mat& original) {
  std::vector<picture_request> pictures = own.work->pictures();
  const auto draw = [&own, original](const frame& input) {
    cv::Mat canvas = own.backdrop.render(original, input.host_mask);
    own.work->draw(input, canvas);
    return canvas;
  };
  const auto result = [&own](const frame& /*input*/) { return own.work->result_image(); };
  const std::string& name = options.command_name;
  if (options.image) {
    const output_request output{"-o", *options.image, name, own.work->result_content()};
    pictures.push_back({output, result});
  }
  if (options.draw) {
    const output_request output{"--draw", *options.draw, options.table ? name : name + ".drawn"};
    pictures.push_back({output, draw});
  }
  return pictures;
}

struct finished_file {
  std::size_t decoding_bytes = 0;

  [[nodiscard]] std::size_t peak_bytes() const { return decoding_bytes; }
};

// Each file has a thread, which decodes it, works on it, and formats and encodes its results.
class batch {
 public:
  batch(const batch_options& options, const device_choice& device, std::unique_ptr<worker> first,
        const command_factory& make_command)
      : options_(options),
        threads_(first->threads),
        wanted_{.colour = first->work->wants_colour(), .original = options.draw.has_value()},
        paths_(list_inputs(options.inputs, {"an", "image", seems_an_image})),
        host_mask_(options.mask ? read_mask(*options.mask) : cv::Mat{}),
        plan_(options, paths_, outputs_of(pictures_of(options, *first, {}))),
        mask_(place_mask(*first->context, host_mask_)),
        table_(options.table, first->work->columns()),
        workers_(std::move(first), device, make_command, paths_.size()) {}

  int run() {
    read_ahead<finished_file> files{paths_.size(), [this](std::size_t file) { return process(file); },
                                    threads_};
    const int status = process_each(paths_, [&](const std::string& /*path*/) {
      has_failed_ = false;
      files.next();
      return !has_failed_;
    });
    // With nothing to show, an earlier table at that path is worth more than an empty one.
    if (table_.has_begun()) table_.commit();
    return status;
  }

 private:
  finished_file process(std::size_t file) {
    const std::string& path = paths_[file];
    const decoded_image image = read_image(path, wanted_);
    const bool is_read = report_reading(path, image.notes, image.failure);
    const auto job = [&](worker& own) {
      if (is_read) work_on(path, image, own);
    };
    count_failure(attempt(path, [&] { workers_.lend(file, image.pixels.total(), job); }) && is_read);
    return {image.peak_bytes()};
  }

  void work_on(const std::string& path, const decoded_image& image, worker& own) {
    table rows{table_};
    const frame input{path, rows.file_name(path), image.pixels, host_mask_, mask_.view()};
    if (!host_mask_.empty() && host_mask_.size() != input.pixels.size()) {
      throw std::runtime_error{fmt::format("the image is {} x {}, but the mask is {} x {}", input.pixels.cols,
                                           input.pixels.rows, host_mask_.cols, host_mask_.rows)};
    }
    own.work->process(input, rows);
    rows.flush();
    for (const picture_request& picture : pictures_of(options_, own, image.original))
      count_failure(attempt(path, [&] { save(picture, input); }));
  }

  void save(const picture_request& picture, const frame& input) {
    const std::string path = plan_.path_of(picture.output, input.path);
    cv::Mat image = picture.render(input);
    // The encoder would turn everything past 255 white.
    if (image.depth() == CV_16U && !holds_16_bits(path)) {
      image = to_8_bits(image);
      say(input.path,
          fmt::format("the 16-bit result was scaled to 8 bits for {}; .png, .tif and .pgm keep all 16",
                      path));
    }
    std::string encoded = encode_image(path, image);
    const std::size_t size = encoded.size();
    in_turn(size, [this, path, source = input.path, bytes = std::move(encoded)] {
      count_failure(attempt(source, [&] { write_result(path, bytes); }));
    });
  }

  void count_failure(bool has_succeeded) {
    if (!has_succeeded) in_turn(0, [this] { has_failed_ = true; });
  }

  const batch_options& options_;
  int threads_;
  read_options wanted_;
  std::vector<std::string> paths_;
  cv::Mat host_mask_;
  output_plan plan_;
  image<std::uint8_t> mask_;
  table_file table_;
  worker_pool workers_;
  bool has_failed_ = false;  // of the file whose turn it is
};

}  // namespace

int run_batch(const batch_options& options, const command_factory& make_command) {
  if (!options.table && !options.image && !options.draw) {
    throw usage_error{
        fmt::format("the result is an image, so say where it goes, as in -o {}.png", options.command_name)};
  }
  cv::setNumThreads(0);  // OpenCV's own threads would exceed --threads
  const device_choice device = settled(options.device);
  auto first = std::make_unique<worker>(device, cpu_context{options.threads}.threads(), make_command);
  return batch{options, device, std::move(first), make_command}.run();
}

}  // namespace muster::cli
