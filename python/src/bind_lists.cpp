// The operations that fill a list.

#include "bind.hpp"

namespace muster::python {
namespace {

// _lists.py knows the items by these sizes, and their fields by their order.
static_assert(sizeof(point) == 8 && sizeof(keypoint) == 12 && sizeof(line) == 16 && sizeof(segment) == 20 &&
              sizeof(circle) == 16 && sizeof(list_state) == 16);

// Runs `operation` on an image of 8 or 16 bits.
template <class Item, class Operation>
void search(session& call, const array& image, const list_place& output, const Operation& operation) {
  const list_view<Item> found = call.list<Item>(output);
  call.run(
      [&](context& context) { image.at_its_depth([&](auto pixels) { operation(context, pixels, found); }); });
}

template <class Item, class Operation>
void select_into(session& call, const array& input, const list_place& output, const nb::dict& keywords,
                 const Operation& operation) {
  const options given{keywords};
  const value_test test = given.test();
  const select_options chosen{.mask = given.mask()};
  const list_view<Item> found = call.list<Item>(output);
  call.run([&](context& context) { operation(context, input.view(), found, test, chosen); });
}

template <class Item>
void run_select(session& call, const array& input, const list_place& output, const nb::dict& keywords) {
  select_into<Item>(call, input, output, keywords, [](auto&&... arguments) { select(arguments...); });
}

void run_select_values(session& call, const array& input, const list_place& output,
                       const nb::dict& keywords) {
  switch (input.view().type()) {
    case sample_type::uint8:
      run_select<std::uint8_t>(call, input, output, keywords);
      break;
    case sample_type::int8:
      run_select<std::int8_t>(call, input, output, keywords);
      break;
    case sample_type::uint16:
      run_select<std::uint16_t>(call, input, output, keywords);
      break;
    case sample_type::int16:
      run_select<std::int16_t>(call, input, output, keywords);
      break;
    case sample_type::uint32:
      run_select<std::uint32_t>(call, input, output, keywords);
      break;
    case sample_type::int32:
      run_select<std::int32_t>(call, input, output, keywords);
      break;
    case sample_type::float32:
      run_select<float>(call, input, output, keywords);
      break;
  }
}

void run_select_indices(session& call, const array& input, const list_place& output,
                        const nb::dict& keywords) {
  select_into<std::uint64_t>(call, input, output, keywords,
                             [](auto&&... arguments) { select_indices(arguments...); });
}

void run_fast(session& call, const array& image, const list_place& output, const nb::dict& keywords) {
  const options given{keywords};
  const fast_options chosen{
      .threshold = given.integer("threshold"), .suppress = given.flag("suppress"), .mask = given.mask()};
  search<keypoint>(call, image, output, [&](auto&... views) { fast(views..., chosen); });
}

void run_find_corners(session& call, const array& image, const list_place& output, const nb::dict& keywords) {
  const options given{keywords};
  const find_corners_options chosen{.measure = given.measure(),
                                    .harris_k = given.number("harris_k"),
                                    .window = given.integer("window"),
                                    .aperture = given.integer("aperture"),
                                    .quality = given.number("quality"),
                                    .min_distance = given.number("min_distance"),
                                    .count = given.count(),
                                    .mask = given.mask()};
  search<keypoint>(call, image, output, [&](auto&... views) { find_corners(views..., chosen); });
}

void run_local_maxima(session& call, const array& scores, const list_place& output,
                      const nb::dict& keywords) {
  const options given{keywords};
  const local_maxima_options chosen{
      .radius = given.integer("radius"),
      .threshold = given.optional_number("threshold"),
      .ties = given.choice<peak_ties>(
          "ties", {{"first", peak_ties::first}, {"all", peak_ties::all}, {"none", peak_ties::none}}),
      .mask = given.mask()};
  const auto peaks = call.list<keypoint>(output);
  call.run([&](context& context) { local_maxima(context, scores.view(), peaks, chosen); });
}

// Runs `operation` from one list of keypoints to another.
template <class Operation>
void relist(session& call, const list_place& input, const list_place& output, const Operation& operation) {
  const auto from = call.list<const keypoint>(input);
  const auto to = call.list<keypoint>(output);
  call.run([&](context& context) { operation(context, from, to); });
}

void run_keep_strongest(session& call, const list_place& input, const list_place& output,
                        const nb::dict& keywords) {
  const options given{keywords};
  const keep_strongest_options chosen{.count = given.count(), .min_distance = given.number("min_distance")};
  relist(call, input, output, [&](auto&... lists) { keep_strongest(lists..., chosen); });
}

void run_keep_per_cell(session& call, const list_place& input, const list_place& output,
                       const nb::dict& keywords) {
  const options given{keywords};
  const keep_per_cell_options chosen{.cell_size = given.integer("cell_size"),
                                     .count = given.integer<std::int64_t>("count")};
  relist(call, input, output, [&](auto&... lists) { keep_per_cell(lists..., chosen); });
}

void run_refine_corners(session& call, const list_place& input, const list_place& output,
                        const nb::dict& keywords) {
  const options given{keywords};
  const auto& image = nb::cast<const array&>(keywords["image"]);
  const refine_corners_options chosen{.radius = given.integer("radius"),
                                      .iterations = given.integer("iterations"),
                                      .epsilon = given.number("epsilon")};
  relist(call, input, output, [&](context& context, auto... lists) {
    image.at_its_depth([&](auto pixels) { refine_corners(context, pixels, lists..., chosen); });
  });
}

void run_refine_peaks(session& call, const list_place& input, const list_place& output,
                      const nb::dict& keywords) {
  const any_view scores = nb::cast<const array&>(keywords["scores"]).view();
  relist(call, input, output,
         [&](context& context, auto... lists) { refine_peaks(context, scores, lists...); });
}

hough_lines_options line_options(const options& given) {
  return {.grid = given.grid(),
          .votes = given.integer<std::int64_t>("votes"),
          .min_distance = given.number("min_distance"),
          .count = given.count(),
          .mask = given.mask()};
}

void run_hough_lines(session& call, const array& edges, const list_place& output, const nb::dict& keywords) {
  const hough_lines_options chosen = line_options(options{keywords});
  const auto lines = call.list<line>(output);
  call.run([&](context& context) { hough_lines(context, edges.image<std::uint8_t>(), lines, chosen); });
}

void run_lines_of_points(session& call, const list_place& input, const list_place& output,
                         const nb::dict& keywords) {
  const options given{keywords};
  const hough_lines_options chosen = line_options(given);
  const auto points = call.list<const point>(input);
  const extent size = extent_of(given, points.batch());
  const auto lines = call.list<line>(output);
  call.run([&](context& context) { hough_lines(context, points, size, lines, chosen); });
}

void run_hough_peaks(session& call, const counts_place& input, const list_place& output,
                     const nb::dict& keywords) {
  const options given{keywords};
  const hough_peaks_options chosen{.grid = given.grid(),
                                   .votes = given.integer<std::int64_t>("votes"),
                                   .min_distance = given.number("min_distance"),
                                   .count = given.count()};
  const bin_counts_view votes = call.counts(input);
  const extent size = extent_of(given, votes.batch());
  const auto lines = call.list<line>(output);
  call.run([&](context& context) { hough_peaks(context, votes, size, lines, chosen); });
}

void run_hough_segments(session& call, const array& edges, const list_place& output,
                        const nb::dict& keywords) {
  const options given{keywords};
  const hough_segments_options chosen{.grid = given.grid(),
                                      .votes = given.integer<std::int64_t>("votes"),
                                      .min_length = given.number("min_length"),
                                      .max_gap = given.number("max_gap"),
                                      .min_distance = given.number("min_distance"),
                                      .count = given.count(),
                                      .mask = given.mask()};
  const auto segments = call.list<segment>(output);
  call.run([&](context& context) { hough_segments(context, edges.image<std::uint8_t>(), segments, chosen); });
}

void run_hough_circles(session& call, const array& image, const list_place& output,
                       const nb::dict& keywords) {
  const options given{keywords};
  const hough_circles_options chosen{.min_radius = given.number("min_radius"),
                                     .max_radius = given.number("max_radius"),
                                     .low = given.number("low"),
                                     .high = given.number("high"),
                                     .norm = given.norm(),
                                     .min_score = given.number("min_score"),
                                     .tolerance = given.number("tolerance"),
                                     .line_width = given.number("line_width"),
                                     .min_distance = given.number("min_distance"),
                                     .count = given.count(),
                                     .mask = given.mask()};
  search<circle>(call, image, output, [&](auto&... views) { hough_circles(views..., chosen); });
}

}  // namespace

void bind_lists(nb::module_& module) {
  module.def("points", run_select<point>);
  module.def("select", run_select_values);
  module.def("select_indices", run_select_indices);
  module.def("fast", run_fast);
  module.def("find_corners", run_find_corners);
  module.def("local_maxima", run_local_maxima);
  module.def("keep_strongest", run_keep_strongest);
  module.def("keep_per_cell", run_keep_per_cell);
  module.def("refine_corners", run_refine_corners);
  module.def("refine_peaks", run_refine_peaks);
  module.def("hough_lines", run_hough_lines);
  module.def("hough_lines_of_points", run_lines_of_points);
  module.def("hough_peaks", run_hough_peaks);
  module.def("hough_segments", run_hough_segments);
  module.def("hough_circles", run_hough_circles);
}

}  // namespace muster::python
