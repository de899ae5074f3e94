// The operations that write an image.

#include "bind.hpp"

namespace muster::python {
namespace {

// Runs `operation` on an image of 8 or 16 bits. The output has the same type, unless one is given.
template <class Output = void, class Operation>
void map_pixels(session& call, const array& image, address output, const Operation& operation) {
  image.at_its_depth([&]<class T>(image_view<const T> pixels) {
    const auto written =
        call.image<std::conditional_t<std::is_void_v<Output>, T, Output>>(output, pixels.extent());
    call.run([&](context& context) { operation(context, pixels, written); });
  });
}

void run_blur(session& call, const array& image, address output, const nb::dict& keywords) {
  const gaussian_blur_options chosen{.sigma = options{keywords}.number("sigma")};
  map_pixels(call, image, output, [&](auto&... views) { gaussian_blur(views..., chosen); });
}

void run_canny(session& call, const array& image, address output, const nb::dict& keywords) {
  const options given{keywords};
  const canny_options chosen{
      .low = given.number("low"), .high = given.number("high"), .norm = given.norm(), .mask = given.mask()};
  map_pixels<std::uint8_t>(call, image, output, [&](auto&... views) { canny(views..., chosen); });
}

void run_corner_response(session& call, const array& image, address output, const nb::dict& keywords) {
  const options given{keywords};
  const corner_response_options chosen{.measure = given.measure(),
                                       .harris_k = given.number("harris_k"),
                                       .window = given.integer("window"),
                                       .aperture = given.integer("aperture")};
  map_pixels<float>(call, image, output, [&](auto&... views) { corner_response(views..., chosen); });
}

void run_equalize(session& call, const array& image, address output, const nb::dict& keywords) {
  const equalize_options chosen{.mask = options{keywords}.mask()};
  map_pixels(call, image, output, [&](auto&... views) { equalize(views..., chosen); });
}

void run_clahe(session& call, const array& image, address output, const nb::dict& keywords) {
  const options given{keywords};
  const clahe_options chosen{.clip_limit = given.number("clip_limit"),
                             .tiles_x = given.integer("tiles_x"),
                             .tiles_y = given.integer("tiles_y"),
                             .mask = given.mask()};
  map_pixels(call, image, output, [&](auto&... views) { clahe(views..., chosen); });
}

void run_threshold(session& call, const array& image, address output, const nb::dict& keywords) {
  const options given{keywords};
  const value_test test = given.test();
  const threshold_options chosen{.mask = given.mask()};
  const auto written = call.image<std::uint8_t>(output, image.size());
  call.run([&](context& context) { threshold(context, image.view(), written, test, chosen); });
}

shadow_options shadow_options_of(const options& given) {
  return {.cell_size = {given.number("cell_x"), given.number("cell_y")},
          .method = given.choice<shadow_method>(
              "method", {{"sweep", shadow_method::sweep}, {"march", shadow_method::march}}),
          .max_distance = given.optional_number("max_distance"),
          .mask = given.mask()};
}

void run_cast_shadows(session& call, const array& heights, address output, const nb::dict& keywords) {
  const options given{keywords};
  const sun_position sun{given.number("azimuth"), given.number("altitude")};
  const shadow_options chosen = shadow_options_of(given);
  const auto written = call.image<std::uint8_t>(output, heights.size());
  call.run([&](context& context) { cast_shadows(context, heights.image<float>(), sun, written, chosen); });
}

void run_sun_hours(session& call, const array& heights, address output, const nb::dict& keywords) {
  const options given{keywords};
  const std::vector<double> azimuths = given.numbers("azimuths");
  const std::vector<double> altitudes = given.numbers("altitudes");
  const std::vector<double> weights = given.numbers("weights");
  std::vector<weighted_sun> suns(azimuths.size());
  for (std::size_t index = 0; index < suns.size(); ++index)
    suns[index] = {{azimuths[index], altitudes.at(index)}, weights.at(index)};
  const shadow_options chosen = shadow_options_of(given);
  const auto written = call.image<float>(output, heights.size());
  call.run([&](context& context) { sun_hours(context, heights.image<float>(), suns, written, chosen); });
}

}  // namespace

void bind_images(nb::module_& module) {
  module.def("gaussian_blur", run_blur);
  module.def("canny", run_canny);
  module.def("corner_response", run_corner_response);
  module.def("equalize", run_equalize);
  module.def("clahe", run_clahe);
  module.def("threshold", run_threshold);
  module.def("cast_shadows", run_cast_shadows);
  module.def("sun_hours", run_sun_hours);
}

}  // namespace muster::python
