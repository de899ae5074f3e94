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

#include <cstdint>
#include <type_traits>

#include "muster/any_view.hpp"
#include "muster/detail/selection.hpp"
#include "muster/value_test.hpp"

namespace muster {

struct select_options {
  /// For an image or an extent.
  mask_view mask = {};
};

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
