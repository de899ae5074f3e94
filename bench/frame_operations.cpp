#include "frame_operations.hpp"

#include <algorithm>
#include <memory>
#include <opencv2/imgproc.hpp>

#include "muster/adapters/opencv.hpp"
#include "muster/muster.hpp"
#include "report.hpp"
#include "terrain.hpp"

namespace muster::bench {
namespace {

// The frames, one below another.
cv::Mat stacked_frames(const frame_shape& shape) {
  const auto [name, width, height] = shape.size;
  const cv::Mat whole = make_frame("camera", {name, width + 4 * shape.batch, height + 4 * shape.batch});
  cv::Mat stack(height * shape.batch, width, CV_8U);
  for (int frame = 0; frame < shape.batch; ++frame) {
    whole(cv::Rect{4 * frame, 4 * frame, width, height})
        .copyTo(stack.rowRange(frame * height, (frame + 1) * height));
  }
  return stack;
}

cv::Mat pixels_of(const frame_shape& shape) {
  return shape.is_deep ? deepened_with_noise(stacked_frames(shape)) : stacked_frames(shape);
}

// The frames are successive parts of one long map.
cv::Mat heights_of(const frame_shape& shape) {
  const cv::Mat tile = terrain_case(1024).heights;
  cv::Mat tiled;
  cv::copyMakeBorder(tile, tiled, 0, shape.size.height * shape.batch, 0, shape.size.width,
                     cv::BORDER_REFLECT);
  return tiled(cv::Rect{0, 0, shape.size.width, shape.size.height * shape.batch}).clone();
}

template <class Pixel>
struct placed_frames {
  // One level of an 8-bit image, in the pixels' units.
  static constexpr int level = sizeof(Pixel) == 2 ? 256 : 1;

  image<Pixel> pixels;
  image<std::uint8_t> mask;

  placed_frames(context& context, const frame_shape& shape, const cv::Mat& stack) {
    const extent size{shape.size.width, shape.size.height, shape.batch};
    pixels = upload(context, image_view<const Pixel>{stack.ptr<Pixel>(), memory_kind::host, size});
    if (shape.is_masked) {
      cv::Mat ellipse = cv::Mat::zeros(size.height, size.width, CV_8U);
      const cv::Size half{size.width / 2, size.height / 2};
      cv::ellipse(ellipse, cv::Point{half}, half, 0, 0, 360, cv::Scalar::all(255), cv::FILLED);
      mask = upload(context, view_of<const std::uint8_t>(ellipse));
    }
    context.sync();
  }
};

template <class T>
void append_bytes(std::vector<std::byte>& bytes, const std::vector<T>& items) {
  const std::span added = std::as_bytes(std::span{items});
  bytes.insert(bytes.end(), added.begin(), added.end());
}

template <class T>
void append_result(context& context, std::vector<std::byte>& bytes, const list<T>& items) {
  for (const std::vector<T>& frame : items.fetch_batch_sync(context)) append_bytes(bytes, frame);
}

template <class T>
void append_result(context& context, std::vector<std::byte>& bytes, const image<T>& pixels) {
  append_bytes(bytes, download_sync(context, pixels.view()));
}

void append_result(context& context, std::vector<std::byte>& bytes, const bin_counts& counts) {
  append_bytes(bytes, download_sync(context, counts.as_image()));
}

// `call` gets the placed frames and the output.
template <class Pixel, class Output, class Call>
prepared_call prepare(context& context, const frame_shape& shape, const cv::Mat& stack, Output output,
                      const Call& call) {
  const auto input = std::make_shared<placed_frames<Pixel>>(context, shape, stack);
  const auto kept = std::make_shared<Output>(std::move(output));
  return {[=] { call(*input, *kept); },
          [=, &context] {
            std::vector<std::byte> bytes;
            append_result(context, bytes, *kept);
            return bytes;
          }};
}

template <class T>
list<T> list_for(context& context, const frame_shape& shape, int pixels_per_item) {
  return {context, std::int64_t{shape.size.width} * shape.size.height / pixels_per_item, shape.batch};
}

template <class T>
image<T> image_for(context& context, const frame_shape& shape) {
  return {context, {shape.size.width, shape.size.height, shape.batch}};
}

template <class Pixel>
prepared_call count_levels(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), bin_counts{on, 256, 1, shape.batch},
                        [&](auto& in, auto& out) { histogram(on, in.pixels, out, {.mask = in.mask}); });
}

template <class Pixel>
prepared_call bright_points(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), list_for<point>(on, shape, 2), [&](auto& in, auto& out) {
    select(on, in.pixels, out, above(210 * in.level), {.mask = in.mask});
  });
}

template <class Pixel>
prepared_call fast_corners(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), list_for<keypoint>(on, shape, 32),
                        [&](auto& in, auto& out) {
                          fast(on, in.pixels, out, {.threshold = fast_threshold * in.level, .mask = in.mask});
                        });
}

template <class Pixel>
prepared_call best_fast_corners(context& on, const frame_shape& shape) {
  const auto all = std::make_shared<list<keypoint>>(list_for<keypoint>(on, shape, 32));
  return prepare<Pixel>(
      on, shape, pixels_of(shape), list<keypoint>{on, 1000, shape.batch}, [&on, all](auto& in, auto& out) {
        fast(on, in.pixels, *all, {.threshold = fast_threshold * in.level, .mask = in.mask});
        keep_strongest(on, *all, out, {.count = 1000});
      });
}

template <class Pixel>
prepared_call best_corners(context& on, const frame_shape& shape) {
  return prepare<Pixel>(
      on, shape, pixels_of(shape), list<keypoint>{on, 1000, shape.batch}, [&](auto& in, auto& out) {
        find_corners(on, in.pixels, out, {.min_distance = 10, .count = 1000, .mask = in.mask});
      });
}

template <class Pixel>
prepared_call peaks(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), list_for<keypoint>(on, shape, 4),
                        [&](auto& in, auto& out) { local_maxima(on, in.pixels, out, {.mask = in.mask}); });
}

template <class Pixel>
prepared_call equalized(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), image_for<Pixel>(on, shape),
                        [&](auto& in, auto& out) { equalize(on, in.pixels, out, {.mask = in.mask}); });
}

template <class Pixel>
prepared_call equalized_by_tiles(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), image_for<Pixel>(on, shape),
                        [&](auto& in, auto& out) { clahe(on, in.pixels, out, {.mask = in.mask}); });
}

template <class Pixel>
prepared_call split_by_otsu(context& on, const frame_shape& shape) {
  const auto levels = std::make_shared<array<double>>(on, shape.batch);
  return prepare<Pixel>(on, shape, pixels_of(shape), image_for<std::uint8_t>(on, shape),
                        [&on, levels](auto& in, auto& out) {
                          otsu(on, in.pixels, *levels, {.mask = in.mask});
                          threshold(on, in.pixels, out, above_levels(*levels), {.mask = in.mask});
                        });
}

template <class Pixel>
prepared_call blurred(context& on, const frame_shape& shape) {
  return prepare<Pixel>(on, shape, pixels_of(shape), image_for<Pixel>(on, shape),
                        [&](auto& in, auto& out) { gaussian_blur(on, in.pixels, out); });
}

template <class Pixel>
prepared_call edges(context& on, const frame_shape& shape) {
  return prepare<Pixel>(
      on, shape, pixels_of(shape), image_for<std::uint8_t>(on, shape), [&](auto& in, auto& out) {
        canny(on, in.pixels, out, {.low = 50.0 * in.level, .high = 150.0 * in.level, .mask = in.mask});
      });
}

prepared_call best_lines(context& on, const frame_shape& shape) {
  return prepare<std::uint8_t>(
      on, shape, edges_of(pixels_of(shape)), list<line>{on, 100, shape.batch},
      [&](auto& in, auto& out) { hough_lines(on, in.pixels, out, {.count = 100, .mask = in.mask}); });
}

prepared_call segments(context& on, const frame_shape& shape) {
  return prepare<std::uint8_t>(
      on, shape, edges_of(pixels_of(shape)), list_for<segment>(on, shape, 256), [&](auto& in, auto& out) {
        hough_segments(on, in.pixels, out, {.votes = 50, .min_length = 50, .mask = in.mask});
      });
}

template <class Pixel>
prepared_call circles(context& on, const frame_shape& shape) {
  return prepare<Pixel>(
      on, shape, pixels_of(shape), list_for<circle>(on, shape, 1024), [&](auto& in, auto& out) {
        hough_circles(
            on, in.pixels, out,
            {.low = 50.0 * in.level, .high = 150.0 * in.level, .min_distance = 20, .mask = in.mask});
      });
}

prepared_call shadows(context& on, const frame_shape& shape) {
  return prepare<float>(
      on, shape, heights_of(shape), image_for<std::uint8_t>(on, shape), [&](auto& in, auto& out) {
        cast_shadows(on, in.pixels, usual_sun, out, {.cell_size = terrain_cell, .mask = in.mask});
      });
}

}  // namespace

prepared_call frame_operation::checked(context& context, const frame_shape& shape) const {
  const auto prepare_on = shape.is_deep ? prepare_deep : prepare_shallow;
  cpu_context cpu;
  const prepared_call reference = prepare_on(cpu, shape);
  prepared_call call = prepare_on(context, shape);
  reference.run();
  call.run();
  require(call.result_sync() == reference.result_sync(), name + ", " + shape.size.name);
  return call;
}

std::span<const frame_operation> frame_operations() {
  using shallow = std::uint8_t;
  using deep = std::uint16_t;
  static const std::vector<frame_operation> operations{
      {"histogram", count_levels<shallow>, count_levels<deep>},
      {"bright points", bright_points<shallow>, bright_points<deep>},
      {"FAST", fast_corners<shallow>, fast_corners<deep>},
      {"FAST, the best 1,000", best_fast_corners<shallow>, best_fast_corners<deep>},
      {"1,000 Shi-Tomasi corners", best_corners<shallow>, best_corners<deep>},
      {"local maxima", peaks<shallow>, peaks<deep>},
      {"equalize", equalized<shallow>, equalized<deep>},
      {"CLAHE", equalized_by_tiles<shallow>, equalized_by_tiles<deep>},
      {"Otsu and its image", split_by_otsu<shallow>, split_by_otsu<deep>},
      {"blur", blurred<shallow>, blurred<deep>, false},
      {"Canny", edges<shallow>, edges<deep>},
      {"the best 100 lines", best_lines},
      {"segments", segments},
      {"circles", circles<shallow>, circles<deep>},
      {"shadows", shadows},
  };
  return operations;
}

const frame_operation& frame_operation_named(const std::string& name) {
  return *std::ranges::find(frame_operations(), name, &frame_operation::name);
}

}  // namespace muster::bench
