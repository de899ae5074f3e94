#include "batch.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <opencv2/core.hpp>

#include "command.hpp"
#include "console.hpp"
#include "device.hpp"
#include "draw/backdrop.hpp"
#include "each_file.hpp"
#include "errors.hpp"
#include "io/image_file.hpp"
#include "io/inputs.hpp"
#include "io/output_plan.hpp"
#include "io/read_ahead.hpp"
#include "pixels/rescale.hpp"
#include "pixels/staging.hpp"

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

std::vector<output_request> outputs_of(const std::vector<picture_request>& pictures) {
  std::vector<output_request> outputs(pictures.size());
  std::ranges::transform(pictures, outputs.begin(), &picture_request::output);
  return outputs;
}

class batch {
 public:
  batch(const batch_options& options, context& context, command& work)
      : options_(options),
        work_(work),
        paths_(list_inputs(options.inputs, {"an", "image", seems_an_image})),
        pictures_(all_pictures()),
        host_mask_(options.mask ? read_mask(*options.mask) : cv::Mat{}),
        plan_(options, paths_, outputs_of(pictures_)),
        mask_staging_(context),
        backdrop_(context),
        rows_(options.table, work.columns()) {
    if (options.mask) mask_ = mask_staging_.upload(host_mask_).as<std::uint8_t>();
  }

  int run(int threads) {
    const read_options wanted{.colour = work_.wants_colour(), .original = options_.draw.has_value()};
    read_ahead<decoded_image> reader{
        paths_, [=](const std::string& path) { return read_image(path, wanted); }, threads};
    const int status =
        process_each(paths_, [&](const std::string& path) { return process(path, reader.next()); });
    // With nothing to show, an earlier table at that path is worth more than an empty one.
    if (has_results_) rows_.commit();
    return status;
  }

 private:
  std::vector<picture_request> all_pictures() {
    std::vector<picture_request> pictures = work_.pictures();
    const auto draw = [this](const frame& input) {
      cv::Mat canvas = backdrop_.render(original_, input.host_mask);
      work_.draw(input, canvas);
      return canvas;
    };
    const auto result = [this](const frame& /*input*/) { return work_.result_image(); };
    const std::string& name = options_.command_name;
    if (options_.image) pictures.push_back({{"-o", *options_.image, name, work_.result_content()}, result});
    if (options_.draw)
      pictures.push_back({{"--draw", *options_.draw, options_.table ? name : name + ".drawn"}, draw});
    return pictures;
  }

  bool process(const std::string& path, const decoded_image& image) {
    if (!report_reading(path, image.notes, image.failure)) return false;
    original_ = image.original;
    const frame input{path, rows_.file_name(path), image.pixels, host_mask_, mask_};
    if (!attempt(path, [&] { write_rows(input); })) return false;

    bool all_saved = true;
    for (const picture_request& picture : pictures_)
      all_saved &= attempt(path, [&] { save(picture, input); });
    return all_saved;
  }

  void save(const picture_request& picture, const frame& input) const {
    const std::string path = plan_.path_of(picture.output, input.path);
    cv::Mat image = picture.render(input);
    // The encoder would turn everything past 255 white.
    if (image.depth() == CV_16U && !holds_16_bits(path)) {
      image = to_8_bits(image);
      say(input.path,
          fmt::format("the 16-bit result was scaled to 8 bits for {}; .png, .tif and .pgm keep all 16",
                      path));
    }
    write_image(path, image);
  }

  void write_rows(const frame& input) {
    if (!host_mask_.empty() && host_mask_.size() != input.pixels.size()) {
      throw std::runtime_error{fmt::format("the image is {} x {}, but the mask is {} x {}", input.pixels.cols,
                                           input.pixels.rows, host_mask_.cols, host_mask_.rows)};
    }
    work_.process(input, rows_);
    rows_.flush();
    has_results_ = true;
  }

  const batch_options& options_;
  command& work_;
  std::vector<std::string> paths_;
  std::vector<picture_request> pictures_;
  cv::Mat host_mask_;
  output_plan plan_;
  staging mask_staging_;
  mask_view mask_;
  backdrop backdrop_;
  cv::Mat original_;  // of the current file, for --draw
  table rows_;
  bool has_results_ = false;
};

}  // namespace

int run_batch(const batch_options& options, const command_factory& make_command) {
  if (!options.table && !options.image && !options.draw) {
    throw usage_error{
        fmt::format("the result is an image, so say where it goes, as in -o {}.png", options.command_name)};
  }
  // Files are the unit of parallel decoding, and OpenCV's own threads would exceed --threads.
  cv::setNumThreads(0);
  const std::unique_ptr<context> context = open_device(options.device, options.threads);
  const std::unique_ptr<command> work = make_command(*context);
  return batch{options, *context, *work}.run(cpu_context{options.threads}.threads());
}

}  // namespace muster::cli
