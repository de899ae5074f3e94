// Adapters for blur, edges, lines, segments and circles. Their grids are coarse and their scenes small, since
// every scene also runs under muster-check.

#include <algorithm>
#include <numbers>

#include "conformance/figures.hpp"
#include "muster/blur.hpp"
#include "muster/canny.hpp"
#include "muster/hough_circles.hpp"
#include "muster/hough_lines.hpp"
#include "muster/hough_segments.hpp"
#include "reference/edges.hpp"
#include "reference/hough_circles.hpp"
#include "reference/hough_segments.hpp"
#include "reference/lines.hpp"

namespace muster::tests {
namespace {

template <class Pixel>
input_form reads_image_of(painter paint, int longest_side = max_side) {
  input_form form = reads<Pixel>(input_kind::image);
  form.paint = paint;
  form.longest_side = longest_side;
  return form;
}

picture<std::uint8_t> masked(picture<std::uint8_t> edges, const input_frame& frame) {
  for (std::size_t index = 0; index < edges.pixels.size(); ++index) {
    if (frame.mask.pixels[index] == 0) edges.pixels[index] = 0;
  }
  return edges;
}

template <class Pixel, int SigmaInTenths>
operation blur_form(const char* name) {
  static constexpr double sigma = SigmaInTenths / 10.0;
  const auto run = [](context& context, const arguments& call) {
    gaussian_blur(context, call.input_image<Pixel>(), call.output_image<Pixel>(), {.sigma = sigma});
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(reference::gaussian_blur(frame.as<Pixel>(), sigma).pixels);
  };
  input_form input = reads<Pixel>(input_kind::image);
  input.takes_mask = false;
  return {name, input, fills_image<Pixel>(), run, expected};
}

// The grain makes weak edges, and a faint disc is strong only in places.
template <class Pixel, gradient_norm Norm>
operation canny_form(const char* name) {
  static constexpr double low = 55 * level_step<Pixel>;
  static constexpr double high = 220 * level_step<Pixel>;
  const auto run = [](context& context, const arguments& call) {
    canny(context, call.input_image<Pixel>(), call.output_image<std::uint8_t>(),
          {.low = low, .high = high, .norm = Norm, .mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(masked(reference::canny(frame.as<Pixel>(), low, high, Norm), frame).pixels);
  };
  constexpr double scratch_limit = 6;
  return {name,         reads_image_of<Pixel>(paint_discs), fills_image<std::uint8_t>(), run, expected,
          scratch_limit};
}

constexpr line_grid coarse_grid{.rho_step = 2, .theta_step = std::numbers::pi / 7};
constexpr int line_threshold = 3;

// The image that listed points lie in, and that an accumulator is for.
constexpr extent listed_size{90, 70};

extent listed_frames(const arguments& call) {
  return {listed_size.width, listed_size.height, call.size.batch};
}

extent accumulator_size(extent image) {
  const line_space space{image, coarse_grid};
  return {space.rho_bins(), space.angles()};
}

// Poison is a point outside the image, which would mark the lines incomplete.
input_form reads_points() {
  const auto make = [](const std::vector<std::uint32_t>& draws) {
    std::vector<point> points;
    points.reserve(draws.size());
    for (const std::uint32_t draw : draws) {
      const auto place = static_cast<int>(draw >> 8);
      points.push_back({place % listed_size.width, place / listed_size.width % listed_size.height});
    }
    return bytes_of(points);
  };
  return {input_kind::list, type_of<point>, make};
}

template <bool IsListed>
input_form reads_voters() {
  return IsListed ? reads_points() : reads_image_of<std::uint8_t>(paint_strokes, max_hough_side);
}

template <bool IsListed>
picture<std::uint64_t> reference_votes(const input_frame& frame) {
  if constexpr (IsListed)
    return reference::line_votes(items_of<point>(frame.items), listed_size, coarse_grid);
  const picture<std::uint8_t> edges = masked(frame.as<std::uint8_t>(), frame);
  return reference::line_votes(reference::points_of(edges), {edges.width, edges.height}, coarse_grid);
}

template <bool IsListed>
operation lines_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    const hough_lines_options options{.grid = coarse_grid, .votes = line_threshold, .mask = call.mask};
    if constexpr (IsListed) {
      hough_lines(context, call.input_list<point>(), listed_frames(call), call.output_list<line>(), options);
    } else {
      hough_lines(context, call.input_image<std::uint8_t>(), call.output_list<line>(), options);
    }
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(reference::line_peaks(reference_votes<IsListed>(frame), coarse_grid, line_threshold));
  };
  return {name, reads_voters<IsListed>(), fills_list<line>(), run, expected};
}

template <bool IsListed>
operation accumulate_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    const hough_accumulate_options options{.grid = coarse_grid, .mask = call.mask, .accumulate = IsListed};
    if constexpr (IsListed) {
      hough_accumulate(context, call.input_list<point>(), listed_frames(call), call.output_counts(), options);
    } else {
      hough_accumulate(context, call.input_image<std::uint8_t>(), call.output_counts(), options);
    }
  };
  const auto expected = [](const input_frame& frame) {
    const picture<std::uint64_t> votes = reference_votes<IsListed>(frame);
    bytes rows;
    for (int angle = 0; angle < votes.height; ++angle) {
      const std::uint64_t* below = &votes.at(0, angle);
      const std::uint64_t* above = &votes.at(votes.width - 1, angle);
      const bytes row = row_of({.counts = {below + 1, above}, .below = *below, .above = *above});
      rows.insert(rows.end(), row.begin(), row.end());
    }
    return rows;
  };
  const auto counts_size = [](extent input) { return accumulator_size(IsListed ? listed_size : input); };
  return {name,
          reads_voters<IsListed>(),
          {output_kind::counts, type_of<std::uint64_t>, counts_size, IsListed},
          run,
          expected};
}

operation peaks_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    hough_peaks(context, call.input_counts(), listed_frames(call), call.output_list<line>(),
                {.grid = coarse_grid, .votes = line_threshold});
  };
  const auto expected = [](const input_frame& frame) {
    const picture<std::uint64_t> bins = frame.as<std::uint64_t>();
    picture<std::uint64_t> votes{bins.width + 2, bins.height};
    for (int angle = 0; angle < bins.height; ++angle)
      std::copy_n(&bins.at(0, angle), bins.width, &votes.at(1, angle));
    return bytes_of(reference::line_peaks(votes, coarse_grid, line_threshold));
  };
  // Many votes tie, and the low 32 bits of each are zero.
  const auto make = [](const std::vector<std::uint32_t>& draws) {
    std::vector<std::uint64_t> votes(draws.begin(), draws.end());
    for (std::uint64_t& count : votes) count = count >> 27 << 32;
    return bytes_of(votes);
  };
  const input_form input{.kind = input_kind::counts,
                         .type = type_of<std::uint64_t>,
                         .make = make,
                         .counts_size = accumulator_size(listed_size)};
  return {name, input, fills_list<line>(), run, expected};
}

// Past this the references for segments and circles are too slow, and a frame is compared with what one CPU
// thread finds in a packed copy.
constexpr std::size_t most_reference_pixels = 20'000;

template <class Item, class Options>
bytes found_by_one_thread(void (*find)(context&, image_view<const std::uint8_t>, list_view<Item>,
                                       const Options&),
                          const picture<std::uint8_t>& image, const Options& options) {
  cpu_context cpu{1};
  const list<Item> items{cpu, std::ssize(image.pixels)};
  find(cpu, image.view(), items, options);
  return bytes_of(items.fetch_sync(cpu));
}

hough_segments_options segment_options(mask_view mask = {}) {
  return {.votes = 5, .min_length = least_stroke_pixels - 1, .max_gap = 2, .min_distance = 2, .mask = mask};
}

operation segments_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    hough_segments(context, call.input_image<std::uint8_t>(), call.output_list<segment>(),
                   segment_options(call.mask));
  };
  const auto expected = [](const input_frame& frame) {
    const picture<std::uint8_t> edges = masked(frame.as<std::uint8_t>(), frame);
    return edges.pixels.size() <= most_reference_pixels
               ? bytes_of(reference::segments(edges, segment_options()))
               : found_by_one_thread<segment>(hough_segments, edges, segment_options());
  };
  return {name, reads_image_of<std::uint8_t>(paint_strokes, max_hough_side), fills_list<segment>(), run,
          expected};
}

hough_circles_options circle_options(mask_view mask = {}) {
  return {.min_radius = least_disc_radius,
          .max_radius = most_disc_radius,
          .low = 150,
          .high = 300,
          .min_score = 0.5,
          .mask = mask};
}

operation circles_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    hough_circles(context, call.input_image<std::uint8_t>(), call.output_list<circle>(),
                  circle_options(call.mask));
  };
  const auto expected = [](const input_frame& frame) {
    const picture<std::uint8_t> image = frame.as<std::uint8_t>();
    return image.pixels.size() <= most_reference_pixels
               ? bytes_of(reference::circles(image, circle_options(), frame.mask))
               : found_by_one_thread<circle>(hough_circles, image, circle_options(frame.mask.view()));
  };
  return {name, reads_image_of<std::uint8_t>(paint_discs, max_circle_image_side), fills_list<circle>(), run,
          expected};
}

operation slow(operation subject) {
  subject.is_slow = true;
  return subject;
}

}  // namespace

std::vector<operation> edge_and_shape_operations() {
  return {
      blur_form<std::uint8_t, 14>("BlurOfBytes"),
      slow(blur_form<std::uint16_t, 8>("BlurOfWords")),
      canny_form<std::uint8_t, gradient_norm::l1>("CannyOnBytes"),
      slow(canny_form<std::uint16_t, gradient_norm::l2>("CannyOnWords")),
      slow(lines_form<false>("LinesOfImage")),
      slow(lines_form<true>("LinesOfPoints")),
      slow(accumulate_form<false>("VotesForLinesOfImage")),
      slow(accumulate_form<true>("VotesForLinesOfPoints")),
      slow(peaks_form("LinesOfVotes")),
      slow(segments_form("Segments")),
      slow(circles_form("Circles")),
  };
}

}  // namespace muster::tests
