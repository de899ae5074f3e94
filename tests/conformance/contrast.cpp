// Adapters for the operations that work from a histogram. The suite has no output of doubles, so otsu and
// percentiles pass their levels on to threshold and select, through scratch.

#include "reference/contrast.hpp"

#include <algorithm>
#include <array>
#include <limits>

#include "conformance/operation.hpp"
#include "muster/detail/call.hpp"
#include "muster/equalize.hpp"
#include "muster/percentiles.hpp"
#include "muster/select.hpp"
#include "muster/threshold.hpp"

namespace muster::tests {
namespace {

template <class Pixel>
constexpr int top = std::numeric_limits<Pixel>::max();

template <class Pixel>
picture<int> levels_of(const input_frame& frame) {
  return reference::converted<int>(frame.as<Pixel>());
}

template <class Pixel>
operation pixel_map(const char* name, const decltype(operation::run)& run,
                    decltype(operation::reference) expected) {
  return {.name = name,
          .input = reads<Pixel>(input_kind::image),
          .output = fills_image<Pixel>(),
          .run = run,
          .reference = expected,
          .is_slow = sizeof(Pixel) > 1,
          .works_in_place = true};
}

template <class Pixel>
operation equalize_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    equalize(context, call.input_image<Pixel>(), call.output_image<Pixel>(), {.mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(
        reference::converted<Pixel>(reference::equalize(levels_of<Pixel>(frame), frame.mask, top<Pixel>))
            .pixels);
  };
  return pixel_map<Pixel>(name, run, expected);
}

template <class Pixel, int ClipLimit, int TilesX, int TilesY>
operation clahe_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    clahe(context, call.input_image<Pixel>(), call.output_image<Pixel>(),
          {ClipLimit, TilesX, TilesY, call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    const picture<int> levels =
        reference::clahe(levels_of<Pixel>(frame), frame.mask, top<Pixel>, ClipLimit, TilesX, TilesY);
    return bytes_of(reference::converted<Pixel>(levels).pixels);
  };
  return pixel_map<Pixel>(name, run, expected);
}

template <class T>
bytes pixels_above(const input_frame& frame, double level) {
  const std::vector<T> pixels = items_of<T>(frame.items);
  std::vector<std::uint8_t> verdicts(pixels.size());
  for (std::size_t index = 0; index < pixels.size(); ++index)
    verdicts[index] = frame.mask.pixels[index] != 0 && pixels[index] > level ? 255 : 0;
  return bytes_of(verdicts);
}

operation threshold_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    threshold(context, call.input_image<float>(), call.output_image<std::uint8_t>(), above(passing_level),
              {.mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) { return pixels_above<float>(frame, passing_level); };
  return {name, reads<float>(input_kind::image), fills_image<std::uint8_t>(), run, expected, 0};
}

// Room for so many items a frame. A spoiled batch is refused before any of it is used.
template <class T>
T* scratch_for_frames(detail::call& chain, const arguments& call, std::int64_t items) {
  const bool is_sound = call.size.batch > 0 && call.size.batch <= max_batch;
  return chain.scratch<T>(items * (is_sound ? call.size.batch : 1));
}

operation otsu_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    detail::call chain{context, "the adapter"};
    const array_view levels{scratch_for_frames<double>(chain, call, 1), context.memory(), call.size.batch};
    otsu(context, call.input_image<std::uint8_t>(), levels, {.mask = call.mask});
    threshold(context, call.input_image<std::uint8_t>(), call.output_image<std::uint8_t>(),
              above_levels(levels), {.mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    return pixels_above<std::uint8_t>(
        frame, reference::otsu(reference::count_levels(levels_of<std::uint8_t>(frame), frame.mask)));
  };
  return pixel_map<std::uint8_t>(name, run, expected);
}

// The points above the start of the median's bin.
operation percentiles_form(const char* name) {
  static constexpr int bins = 64;
  static constexpr int bin_width = 65'536 / bins;
  const auto run = [](context& context, const arguments& call) {
    detail::call chain{context, "the adapter"};
    const array_view levels{scratch_for_frames<double>(chain, call, 1), context.memory(), call.size.batch};
    const bin_counts_view counts{
        scratch_for_frames<std::uint64_t>(chain, call, bins + bin_counts_view::extra_words), context.memory(),
        bins, 1, call.size.batch};
    const image_view<const std::uint16_t> image = call.input_image<std::uint16_t>();
    histogram(context, image, counts, {.mask = call.mask});
    percentiles(context, counts, std::array{50.0}, levels, {.range = value_range{0, 65'536}});
    select(context, image, call.output_list<point>(), above_levels(levels), {.mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    const picture<int> image = levels_of<std::uint16_t>(frame);
    std::vector<double> starts;
    for (std::size_t index = 0; index < image.pixels.size(); ++index) {
      if (frame.mask.pixels[index] != 0)
        starts.push_back(image.pixels[index] - image.pixels[index] % bin_width);
    }
    const double level = reference::percentile(starts, 5000);
    std::vector<point> points;
    for (int y = 0; y < image.height; ++y) {
      for (int x = 0; x < image.width; ++x) {
        if (frame.mask.at(x, y) != 0 && image.at(x, y) > level) points.push_back({x, y});
      }
    }
    return bytes_of(points);
  };
  return {name, reads<std::uint16_t>(input_kind::image), fills_list<point>(), run, expected};
}

}  // namespace

// At 16 bits even a tiny frame has tables of 65,536 levels, so the names keep those out of the quick checked
// run.
std::vector<operation> contrast_operations() {
  return {
      equalize_form<std::uint8_t>("EqualizeBytes"),
      equalize_form<std::uint16_t>("EqualizeWithLargeTables"),
      clahe_form<std::uint8_t, 3, 2, 2>("ClaheOnBytes"),
      clahe_form<std::uint16_t, 40, 2, 1>("ClaheWithLargeTables"),
      threshold_form("ThresholdOfFloats"),
      otsu_form("ThresholdAtOtsuLevels"),
      percentiles_form("SelectAbovePercentiles"),
  };
}

}  // namespace muster::tests
