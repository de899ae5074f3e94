// Adapters for local maxima, and for what thins out and refines a list of keypoints.

#include "reference/keypoint_lists.hpp"

#include "conformance/operation.hpp"
#include "muster/keep_per_cell.hpp"
#include "muster/keep_strongest.hpp"
#include "reference/reference.hpp"

namespace muster::tests {
namespace {

// A bit for each pixel, and a few rows for each of as many threads as a frame can employ.
constexpr double small_window_scratch = 1;

template <class T, int Radius, peak_ties Ties>
struct peak_search {
  using sample = T;

  static local_maxima_options options(const mask_view& mask = {}) {
    return {Radius, static_cast<double>(item_from<T>(passing_level << 24)), Ties, mask};
  }

  static void run(context& context, const arguments& call) {
    local_maxima(context, call.input_image<T>(), call.output_list<keypoint>(), options(call.mask));
  }

  static picture<double> scores(const input_frame& frame) { return reference::as_doubles(frame.as<T>()); }

  static std::vector<keypoint> peaks(const input_frame& frame) {
    return reference::inside(frame.mask, reference::peaks(scores(frame), options()));
  }

  static operation form(const char* name, double scratch_limit) {
    input_form input = reads<T>(input_kind::image);
    input.longest_side = max_keypoint_side;
    const auto expected = [](const input_frame& frame) { return bytes_of(peaks(frame)); };
    return {name, input, fills_list<keypoint>(), run, expected, scratch_limit};
  }
};

// An adapter has one input, so these two find the image's peaks and refine them in place.
template <class Search>
operation refine_corners_form(const char* name) {
  static constexpr refine_corners_options options{.radius = 2, .iterations = 2};
  operation form = Search::form(name, small_window_scratch);
  form.run = [](context& context, const arguments& call) {
    Search::run(context, call);
    const list_view<keypoint> corners = call.output_list<keypoint>();
    refine_corners(context, call.input_image<typename Search::sample>(), corners, corners, options);
  };
  form.reference = [](const input_frame& frame) {
    return bytes_of(reference::refined_corners(Search::scores(frame), Search::peaks(frame), options));
  };
  form.is_slow = true;
  return form;
}

template <class Search>
operation refine_peaks_form(const char* name) {
  operation form = Search::form(name, small_window_scratch);
  form.run = [](context& context, const arguments& call) {
    Search::run(context, call);
    const list_view<keypoint> peaks = call.output_list<keypoint>();
    refine_peaks(context, call.input_image<typename Search::sample>(), peaks, peaks);
  };
  form.reference = [](const input_frame& frame) {
    return bytes_of(reference::refined_peaks(Search::scores(frame), Search::peaks(frame)));
  };
  form.is_slow = true;
  return form;
}

operation list_form(const char* name, const decltype(operation::run)& run,
                    decltype(operation::reference) expected) {
  return {name, reads<keypoint>(input_kind::list), fills_list<keypoint>(), run, expected, {}, true};
}

operation spacing_form(const char* name) {
  static constexpr int count = 300;
  static constexpr double distance = 150.5;
  const auto run = [](context& context, const arguments& call) {
    keep_strongest(context, call.input_list<keypoint>(), call.output_list<keypoint>(),
                   {.count = count, .min_distance = distance});
  };
  return list_form(name, run, [](const input_frame& frame) {
    return bytes_of(reference::spaced(items_of<keypoint>(frame.items), distance, count));
  });
}

operation keep_per_cell_form(const char* name) {
  static constexpr keep_per_cell_options options{.cell_size = 300, .count = 2};
  const auto run = [](context& context, const arguments& call) {
    keep_per_cell(context, call.input_list<keypoint>(), call.output_list<keypoint>(), options);
  };
  return list_form(name, run, [](const input_frame& frame) {
    return bytes_of(
        reference::best_of_cells(items_of<keypoint>(frame.items), options.cell_size, options.count));
  });
}

}  // namespace

std::vector<operation> keypoint_list_operations() {
  return {
      peak_search<float, 1, peak_ties::first>::form("LocalMaximaOfFloats", small_window_scratch),
      peak_search<std::uint8_t, 5, peak_ties::all>::form("LocalMaximaInLargeWindows", 4.5),
      spacing_form("KeepStrongestSpaced"),
      keep_per_cell_form("KeepPerCell"),
      refine_corners_form<peak_search<std::uint16_t, 3, peak_ties::first>>("RefineCornersOfLocalMaxima"),
      refine_peaks_form<peak_search<std::int32_t, 2, peak_ties::none>>("RefinePeaksOfLocalMaxima"),
  };
}

}  // namespace muster::tests
