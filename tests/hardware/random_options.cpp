// Each operation with options drawn from their whole range, short of those that only make it slow.

#include <array>
#include <limits>
#include <numbers>

#include "conformance/figures.hpp"
#include "hardware/random_cases.hpp"
#include "muster/muster.hpp"

namespace muster::tests {
namespace {

template <class Pixel>
input_form any_picture(dice& draw, bool takes_mask = true) {
  input_form form = reads<Pixel>(input_kind::image);
  if (!draw.one_in(3)) form.paint = paint_discs;
  form.takes_mask = takes_mask;
  return form;
}

input_form edge_map() {
  input_form form = reads<std::uint8_t>(input_kind::image);
  form.paint = paint_strokes;
  return form;
}

// The usual form of a call: an image, an output, and options that may have a mask.
template <class Pixel, class Item, output_kind Kind, class Options>
operation form_of(
    const char* name, const input_form& input, Options drawn,
    void (*function)(context&, image_view<const Pixel>,
                     std::conditional_t<Kind == output_kind::list, list_view<Item>, image_view<Item>>,
                     const Options&)) {
  const auto run = [=](context& context, const arguments& call) {
    Options options = drawn;
    if constexpr (requires { options.mask; }) options.mask = call.mask;
    if constexpr (Kind == output_kind::list) {
      function(context, call.input_image<Pixel>(), call.output_list<Item>(), options);
    } else {
      function(context, call.input_image<Pixel>(), call.output_image<Item>(), options);
    }
  };
  return {name, input, {Kind, type_of<Item>}, run};
}

constexpr output_kind to_list = output_kind::list;
constexpr output_kind to_image = output_kind::image;

std::optional<std::int64_t> any_count(dice& draw) {
  return draw.one_in(3) ? std::nullopt : std::optional<std::int64_t>{draw.any_scale(3000)};
}

double any_distance(dice& draw) { return draw.one_in(2) ? 0 : draw.real(0, 30); }

template <class Sample>
value_test any_test(dice& draw) {
  const auto bound = [&]() -> std::optional<double> {
    if (draw.one_in(3)) return std::nullopt;
    return static_cast<double>(item_from<Sample>(static_cast<std::uint32_t>(draw.between(0, 255)) << 24)) +
           draw.between(-1, 1) / 2.0;
  };
  return {.above = bound(), .below = bound()};
}

line_grid any_grid(dice& draw) {
  constexpr double pi = std::numbers::pi;
  line_grid grid{.rho_step = draw.one_in(2) ? 1 : draw.real(0.4, 5), .theta_step = pi / draw.between(3, 200)};
  if (draw.one_in(3)) {
    grid.min_theta = draw.real(-pi, pi);
    grid.max_theta = grid.min_theta + draw.real(0, pi);
  }
  return grid;
}

template <class Sample>
operation any_select(dice& draw) {
  const auto run = [test = any_test<Sample>(draw)](context& context, const arguments& call) {
    select(context, call.input_image<Sample>(), call.output_list<point>(), test, {.mask = call.mask});
  };
  return {"select", any_picture<Sample>(draw), fills_list<point>(), run};
}

template <class Sample>
operation any_threshold(dice& draw) {
  const auto run = [test = any_test<Sample>(draw)](context& context, const arguments& call) {
    threshold(context, call.input_image<Sample>(), call.output_image<std::uint8_t>(), test,
              {.mask = call.mask});
  };
  return {"threshold", any_picture<Sample>(draw), fills_image<std::uint8_t>(), run};
}

template <class Sample>
operation any_histogram(dice& draw) {
  const double top = std::is_integral_v<Sample> ? std::numeric_limits<Sample>::max() + 1.0 : 256;
  const value_range range =
      draw.one_in(2) ? value_range{0, top} : value_range{draw.real(-top, top / 2), draw.real(top / 2, top)};
  const auto run = [=](context& context, const arguments& call) {
    histogram(context, call.input_image<Sample>(), call.output_counts(), {.range = range, .mask = call.mask});
  };
  return {"histogram", any_picture<Sample>(draw), fills_counts(1 + draw.any_scale(100'000)), run};
}

template <class Sample>
operation any_local_maxima(dice& draw) {
  const local_maxima_options drawn{.radius = 1 + draw.any_scale(max_peak_radius - 1),
                                   .threshold = any_test<Sample>(draw).above,
                                   .ties = draw.up_to(peak_ties::none)};
  const auto run = [=](context& context, const arguments& call) {
    local_maxima_options options = drawn;
    options.mask = call.mask;
    local_maxima(context, call.input_image<Sample>(), call.output_list<keypoint>(), options);
  };
  return {"local_maxima", any_picture<Sample>(draw), fills_list<keypoint>(), run};
}

template <class Pixel>
operation any_fast(dice& draw) {
  const fast_options options{.threshold = draw.any_scale(255) * level_step<Pixel>,
                             .suppress = !draw.one_in(3)};
  return form_of<Pixel, keypoint, to_list>("fast", any_picture<Pixel>(draw), options, fast);
}

template <class Options>
Options any_response(dice& draw) {
  return {.measure = draw.up_to(corner_measure::harris),
          .harris_k = draw.real(0, 0.2),
          .window = 2 + draw.any_scale(max_corner_window - 2),
          .aperture = draw.one_in(3) ? 3 + 2 * draw.between(1, 2) : 3};
}

template <class Pixel>
operation any_corner_response(dice& draw) {
  const auto options = any_response<corner_response_options>(draw);
  return form_of<Pixel, float, to_image>("corner_response", any_picture<Pixel>(draw, false), options,
                                         corner_response);
}

template <class Pixel>
operation any_corners(dice& draw) {
  auto options = any_response<find_corners_options>(draw);
  options.quality = draw.real(0, 0.3);
  options.min_distance = any_distance(draw);
  options.count = any_count(draw);
  return form_of<Pixel, keypoint, to_list>("find_corners", any_picture<Pixel>(draw), options, find_corners);
}

operation any_strongest(dice& draw) {
  const keep_strongest_options options{.count = any_count(draw), .min_distance = any_distance(draw)};
  const auto run = [=](context& context, const arguments& call) {
    keep_strongest(context, call.input_list<keypoint>(), call.output_list<keypoint>(), options);
  };
  return {"keep_strongest", reads<keypoint>(input_kind::list), fills_list<keypoint>(), run};
}

operation any_per_cell(dice& draw) {
  const keep_per_cell_options options{.cell_size = 1 + draw.any_scale(5000), .count = draw.any_scale(100)};
  const auto run = [=](context& context, const arguments& call) {
    keep_per_cell(context, call.input_list<keypoint>(), call.output_list<keypoint>(), options);
  };
  return {"keep_per_cell", reads<keypoint>(input_kind::list), fills_list<keypoint>(), run};
}

template <class Pixel>
operation any_clahe(dice& draw) {
  const clahe_options options{.clip_limit = draw.one_in(5) ? 0 : draw.real(0, 50),
                              .tiles_x = 1 + draw.any_scale(sizeof(Pixel) == 1 ? 40 : 6),
                              .tiles_y = 1 + draw.any_scale(sizeof(Pixel) == 1 ? 40 : 6)};
  return form_of<Pixel, Pixel, to_image>("clahe", any_picture<Pixel>(draw), options, clahe);
}

template <class Pixel>
operation any_blur(dice& draw) {
  const gaussian_blur_options options{.sigma = draw.any_scale(300) / 10.0};
  return form_of<Pixel, Pixel, to_image>("gaussian_blur", any_picture<Pixel>(draw, false), options,
                                         gaussian_blur);
}

template <class Pixel>
operation any_canny(dice& draw) {
  const canny_options options{.low = draw.real(0, 200) * level_step<Pixel>,
                              .high = draw.real(0, 800) * level_step<Pixel>,
                              .norm = draw.up_to(gradient_norm::l2)};
  return form_of<Pixel, std::uint8_t, to_image>("canny", any_picture<Pixel>(draw), options, canny);
}

operation any_lines(dice& draw) {
  const hough_lines_options options{.grid = any_grid(draw),
                                    .votes = draw.any_scale(100),
                                    .min_distance = any_distance(draw),
                                    .count = any_count(draw)};
  return form_of<std::uint8_t, line, to_list>("hough_lines", edge_map(), options, hough_lines);
}

operation any_segments(dice& draw) {
  const hough_segments_options options{.grid = any_grid(draw),
                                       .votes = draw.any_scale(40),
                                       .min_length = draw.real(0, 30),
                                       .max_gap = draw.real(0, 12),
                                       .min_distance = any_distance(draw),
                                       .count = any_count(draw)};
  return form_of<std::uint8_t, segment, to_list>("hough_segments", edge_map(), options, hough_segments);
}

template <class Pixel>
operation any_circles(dice& draw) {
  const double least = draw.real(min_circle_radius, most_disc_radius);
  const hough_circles_options options{.min_radius = least,
                                      .max_radius = least + draw.any_scale(60),
                                      .low = draw.real(20, 100) * level_step<Pixel>,
                                      .high = draw.real(100, 300) * level_step<Pixel>,
                                      .norm = draw.up_to(gradient_norm::l2),
                                      .min_score = draw.real(0.3, 0.9),
                                      .tolerance = draw.real(0, max_circle_tolerance),
                                      .line_width = draw.real(0, 8),
                                      .min_distance = any_distance(draw),
                                      .count = any_count(draw)};
  operation form =
      form_of<Pixel, circle, to_list>("hough_circles", any_picture<Pixel>(draw), options, hough_circles);
  form.is_slow = true;
  return form;
}

template <bool SumsHours>
operation any_shadows(dice& draw) {
  shadow_options drawn{.cell_size = {draw.real(1, 40), draw.real(10, 40)},
                       .method = draw.up_to(shadow_method::march)};
  if (drawn.method == shadow_method::march && draw.one_in(2)) drawn.max_distance = draw.real(0, 1000);
  std::vector<weighted_sun> suns(SumsHours ? static_cast<std::size_t>(draw.between(0, 5)) : 1);
  for (weighted_sun& sun : suns) {
    const double azimuth = draw.one_in(4) ? 45 * draw.between(0, 8) : draw.real(-360, 720);
    sun = {{azimuth, draw.real(-2, 80)}, draw.real(0, 2)};
  }
  const auto run = [=](context& context, const arguments& call) {
    shadow_options options = drawn;
    options.mask = call.mask;
    if constexpr (SumsHours) {
      sun_hours(context, call.input_image<float>(), suns, call.output_image<float>(), options);
    } else {
      cast_shadows(context, call.input_image<float>(), suns[0].position, call.output_image<std::uint8_t>(),
                   options);
    }
  };
  return {.name = SumsHours ? "sun_hours" : "cast_shadows",
          .input = any_picture<float>(draw),
          .output = SumsHours ? fills_image<float>() : fills_image<std::uint8_t>(),
          .run = run,
          .is_slow = drawn.method == shadow_method::march};
}

}  // namespace

operation random_operation(dice& draw) {
  using shallow = std::uint8_t;
  using deep = std::uint16_t;
  static constexpr std::array makers{any_select<shallow>,
                                     any_select<std::int16_t>,
                                     any_select<float>,
                                     any_threshold<shallow>,
                                     any_threshold<float>,
                                     any_histogram<shallow>,
                                     any_histogram<deep>,
                                     any_histogram<std::int32_t>,
                                     any_histogram<float>,
                                     any_local_maxima<shallow>,
                                     any_local_maxima<std::int16_t>,
                                     any_local_maxima<float>,
                                     any_fast<shallow>,
                                     any_fast<deep>,
                                     any_corner_response<shallow>,
                                     any_corner_response<deep>,
                                     any_corners<shallow>,
                                     any_corners<deep>,
                                     any_strongest,
                                     any_strongest,
                                     any_per_cell,
                                     any_clahe<shallow>,
                                     any_clahe<deep>,
                                     any_blur<shallow>,
                                     any_blur<deep>,
                                     any_canny<shallow>,
                                     any_canny<deep>,
                                     any_lines,
                                     any_lines,
                                     any_segments,
                                     any_segments,
                                     any_circles<shallow>,
                                     any_circles<deep>,
                                     any_shadows<false>,
                                     any_shadows<false>,
                                     any_shadows<true>};
  return makers.at(static_cast<std::size_t>(draw.between(0, makers.size() - 1)))(draw);
}

}  // namespace muster::tests
