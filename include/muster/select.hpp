#pragma once

// select is ordered compaction: it keeps the items of an input that pass a test, in the input's order.
//
//   input            the user's test               select gives       select_indices gives
//   extent           (x, y) or (x, y, frame)       points             y × width + x
//   image_view<T>    (T value)                     points or values   y × width + x
//   array_view<T>    (T value)                     values             indices
//   list_view<T>     (T value)                     values             indices
//   a count          (std::int64_t index)                             indices
//
// The list's item type picks between points and values. It has a frame for each of the input's, and is marked
// incomplete if the input is a list that had lost items. The test runs exactly once for each item that the
// mask admits, on any thread and in any order. select.cuh has the user's test on a GPU.

#include <bit>
#include <cstdint>
#include <optional>
#include <type_traits>

#include "muster/any_view.hpp"
#include "muster/detail/selection.hpp"

namespace muster {

struct select_options {
  /// For an image or an extent.
  mask_view mask = {};
};

/// The NaN that otsu and percentiles write when their counts have lost items. It passes nothing, like any
/// NaN, and a selection by it is marked incomplete.
inline constexpr double incomplete_level = std::bit_cast<double>(std::uint64_t{0x7FF8'0000'0000'0001});

/// A ready-made test, which runs on either back end without nvcc. It compares exactly, whatever the input's
/// type. With no bound it passes what isn't zero, NaN included; NaN fails any bound.
struct value_test {
  std::optional<double> above = {};
  std::optional<double> below = {};

  /// Bounds in the context's memory, such as otsu and percentiles write: one for each frame, or one for all.
  /// They are read in stream order, so a graph's replay sees their new values. A level that is NaN passes
  /// nothing. A sample must pass every bound that is set.
  std::optional<array_view<const double>> above_levels = {};
  std::optional<array_view<const double>> below_levels = {};
};

constexpr value_test nonzero() { return {}; }
constexpr value_test above(double level) { return {.above = level}; }
constexpr value_test below(double level) { return {.below = level}; }

/// Strict at both ends.
constexpr value_test between(double low, double high) { return {.above = low, .below = high}; }

/// The same by levels in the context's memory.
inline value_test above_levels(array_view<const double> levels) { return {.above_levels = levels}; }
inline value_test below_levels(array_view<const double> levels) { return {.below_levels = levels}; }
inline value_test between_levels(array_view<const double> lows, array_view<const double> highs) {
  return {.above_levels = lows, .below_levels = highs};
}

namespace detail {

void select_ready_made(context& context, const any_view& input, const raw_list& output, output_kind kind,
                       const value_test& test, const select_options& options);

// `type` is that of the output's items.
void select_ready_made_values(context& context, const any_view& input, const raw_list& output,
                              sample_type type, const value_test& test, const select_options& options);

template <class Test>
concept users_test = !std::is_same_v<Test, value_test>;

}  // namespace detail

/// The points of a one-channel image that pass a ready-made test.
inline void select(context& context, const any_view& image, list_view<point> points, const value_test& test,
                   const select_options& options = {}) {
  detail::select_ready_made(context, image, points.raw(), detail::output_kind::points, test, options);
}

/// The values of a one-channel image or array that pass a ready-made test. T is the input's sample type.
template <detail::has_format T>
  requires(std::is_arithmetic_v<T> && !std::is_const_v<T>)
void select(context& context, const any_view& input, list_view<T> values, const value_test& test,
            const select_options& options = {}) {
  detail::select_ready_made_values(context, input, values.raw(), detail::format_of<T>::type, test, options);
}

/// Their indices, as std::uint64_t or, if a frame has at most 2³² items, std::uint32_t.
template <detail::index_type Index>
void select_indices(context& context, const any_view& input, list_view<Index> indices, const value_test& test,
                    const select_options& options = {}) {
  detail::select_ready_made(context, input, indices.raw(), detail::output_kind::indices, test, options);
}

/// The points or values that pass the user's test, on the CPU.
template <class Input, class Item, detail::users_test Test>
void select(cpu_context& cpu, const Input& input, list_view<Item> output, const Test& test,
            const select_options& options = {}) {
  detail::call call{cpu, "select"};
  auto source = detail::source_of(call, input, options.mask);
  detail::select_on_cpu(call, source, output.raw(), detail::output_kind_of<decltype(source), Item>(), test);
}

/// The indices of the items that pass the user's test, on the CPU.
template <class Input, detail::index_type Index, detail::users_test Test>
void select_indices(cpu_context& cpu, const Input& input, list_view<Index> indices, const Test& test,
                    const select_options& options = {}) {
  detail::call call{cpu, "select_indices"};
  detail::select_on_cpu(call, detail::source_of(call, input, options.mask), indices.raw(),
                        detail::output_kind::indices, test);
}

}  // namespace muster
