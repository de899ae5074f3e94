// Adapters for the operations that need none of the user's code.

#include "conformance/operation.hpp"
#include "muster/fast.hpp"
#include "muster/histogram.hpp"
#include "muster/keep_strongest.hpp"
#include "muster/select.hpp"
#include "reference/reference.hpp"

namespace muster::tests {
namespace {

template <class T, input_kind Kind>
any_view samples_of(const arguments& call) {
  return Kind == input_kind::image ? any_view{call.input_image<T>()} : any_view{call.input_array<T>()};
}

// The passing level in the units of T.
template <class T>
double bound_for() {
  return static_cast<double>(item_from<T>(passing_level << 24)) - 0.5;
}

struct is_above_bound {
  template <class T>
  bool operator()(T value) const {
    return static_cast<double>(value) > bound_for<T>();
  }
};

template <kept What, class T, input_kind Kind, class Item>
operation select_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    const value_test test = above(bound_for<T>());
    if constexpr (What == kept::indices) {
      select_indices(context, samples_of<T, Kind>(call), call.output_list<Item>(), test, {.mask = call.mask});
    } else {
      select(context, samples_of<T, Kind>(call), call.output_list<Item>(), test, {.mask = call.mask});
    }
  };
  return {name,
          reads<T>(Kind),
          fills_list<Item>(),
          run,
          selected<What, T, Item, is_above_bound>,
          select_scratch_limit};
}

template <class Sample, int Channels, input_kind Kind, int Bins, int Low, int High>
operation histogram_form(const char* name) {
  using item = pixel<Sample, Channels>;
  const auto run = [](context& context, const arguments& call) {
    histogram(context, samples_of<item, Kind>(call), call.output_counts(),
              {.range = value_range{Low, High}, .mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    const std::vector<item> pixels = items_of<item>(frame.items);
    bytes rows;
    for (int channel = 0; channel < Channels; ++channel) {
      std::vector<double> values;
      for (std::size_t index = 0; index < pixels.size(); ++index) {
        if (frame.mask.pixels[index] != 0) values.push_back(pixels[index][channel]);
      }
      const bytes row = row_of(reference::even_histogram(values, Bins, Low, High));
      rows.insert(rows.end(), row.begin(), row.end());
    }
    return rows;
  };
  return {name, reads<item>(Kind), fills_counts(Bins, Channels), run, expected};
}

template <class Pixel, int Threshold>
operation fast_form(const char* name) {
  const auto run = [](context& context, const arguments& call) {
    fast(context, call.input_image<Pixel>(), call.output_list<keypoint>(),
         {.threshold = Threshold, .mask = call.mask});
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(reference::inside(frame.mask, reference::fast(frame.as<Pixel>(), Threshold, true)));
  };
  constexpr double scratch_limit = 2;
  return {name, reads<Pixel>(input_kind::image), fills_list<keypoint>(), run, expected, scratch_limit};
}

operation keep_strongest_form(const char* name) {
  static constexpr int count = 300;
  const auto run = [](context& context, const arguments& call) {
    keep_strongest(context, call.input_list<keypoint>(), call.output_list<keypoint>(), {.count = count});
  };
  const auto expected = [](const input_frame& frame) {
    return bytes_of(reference::strongest(items_of<keypoint>(frame.items), count));
  };
  return {name, reads<keypoint>(input_kind::list), fills_list<keypoint>(), run, expected};
}

}  // namespace

std::vector<operation> ready_made_operations() {
  constexpr input_kind image = input_kind::image;
  constexpr input_kind array = input_kind::array;
  return {
      select_form<kept::points, std::uint8_t, image, point>("SelectPointsOfBytes"),
      select_form<kept::points, float, image, point>("SelectPointsOfFloats"),
      select_form<kept::indices, std::int16_t, image, std::uint64_t>("SelectIndicesOfImage"),
      select_form<kept::indices, std::uint8_t, array, std::uint32_t>("SelectIndicesOfArray"),
      select_form<kept::values, std::uint16_t, image, std::uint16_t>("SelectValuesOfImage"),
      select_form<kept::values, std::int32_t, array, std::int32_t>("SelectValuesOfArray"),
      histogram_form<std::uint8_t, 1, image, 256, 0, 256>("HistogramOfBytes"),
      histogram_form<std::uint8_t, 3, image, 50, 10, 240>("HistogramOfColours"),
      histogram_form<std::uint16_t, 1, image, 1000, 0, 65'536>("HistogramOfWords"),
      histogram_form<float, 1, array, 77, 3, 250>("HistogramOfFloatArray"),
      fast_form<std::uint8_t, 20>("FastOnBytes"),
      fast_form<std::uint16_t, 5000>("FastOnWords"),
      keep_strongest_form("KeepStrongest"),
  };
}

}  // namespace muster::tests
