// Adapters for the corner response and the corner list.

#include "reference/corners.hpp"

#include "conformance/operation.hpp"

namespace muster::tests {
namespace {

template <class Pixel, corner_measure Measure, int Window>
operation response_form(const char* name) {
  static constexpr corner_response_options options{.measure = Measure, .window = Window};
  const auto run = [](context& context, const arguments& call) {
    corner_response(context, call.input_image<Pixel>(), call.output_image<float>(), options);
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(reference::corner_response(frame.as<Pixel>(), options).pixels);
  };
  input_form input = reads<Pixel>(input_kind::image);
  input.takes_mask = false;
  return {.name = name,
          .input = input,
          .output = fills_image<float>(),
          .run = run,
          .reference = expected,
          .is_slow = true};
}

template <class Pixel, corner_measure Measure, int Distance>
operation list_form(const char* name) {
  static constexpr auto options_with = [](mask_view mask) {
    return find_corners_options{.measure = Measure, .min_distance = Distance, .count = 200, .mask = mask};
  };
  const auto run = [](context& context, const arguments& call) {
    find_corners(context, call.input_image<Pixel>(), call.output_list<keypoint>(), options_with(call.mask));
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(reference::find_corners(frame.as<Pixel>(), options_with(frame.mask.view())));
  };
  return {.name = name,
          .input = reads<Pixel>(input_kind::image),
          .output = fills_list<keypoint>(),
          .run = run,
          .reference = expected,
          .is_slow = true};
}

}  // namespace

std::vector<operation> corner_operations() {
  return {
      response_form<std::uint8_t, corner_measure::harris, 3>("CornersResponseOfBytes"),
      response_form<std::uint16_t, corner_measure::shi_tomasi, 4>("CornersResponseOfWords"),
      list_form<std::uint8_t, corner_measure::shi_tomasi, 4>("CornersSpacedOnBytes"),
      list_form<std::uint16_t, corner_measure::harris, 0>("CornersOnWords"),
  };
}

}  // namespace muster::tests
