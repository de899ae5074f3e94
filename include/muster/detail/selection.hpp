#pragma once

#include <cstdint>
#include <type_traits>

#include "muster/detail/sources.hpp"

namespace muster::detail {

enum class output_kind { points, indices, values };

// One checked select, as compiled code sees it.
struct selection {
  raw_source input;
  raw_list output;
  output_kind kind = output_kind::values;
};

// Checks the output against the input, which is already checked.
selection checked_selection(const call& call, const raw_source& input, const raw_list& output,
                            output_kind kind);

template <class T>
list_view<T> typed_list(const raw_list& list) {
  return {reinterpret_cast<T*>(list.items.data), list.states, list.items.memory, list.capacity(),
          list.items.batch};
}

template <class Source, class Item>
constexpr output_kind output_kind_of() {
  constexpr bool values = Source::has_values && std::is_same_v<Item, typename Source::value_type>;
  static_assert(
      values || (Source::has_positions && std::is_same_v<Item, point>),
      "select fills a list of the input's values or, for an image or extent, a list of muster::point");
  return values ? output_kind::values : output_kind::points;
}

template <class Index>
concept index_type = std::is_same_v<Index, std::uint32_t> || std::is_same_v<Index, std::uint64_t>;

inline constexpr int bits_per_word = 64;

// mark(frame, first, count, words) tests `count` items from `first`, a multiple of 64, on. It writes
// ⌈count / 64⌉ words, with the first item in the lowest bit and zeros after the last.
using mark_function = function_ref<void(int, std::int64_t, std::int64_t, std::uint64_t*)>;

// Marks each item once, on the context's threads, and writes the marked ones in order.
void compact_on_cpu(call& call, const selection& job, mark_function mark);

template <class Source, class Test>
void select_on_cpu(call& call, const Source& source, const raw_list& output, output_kind kind,
                   const Test& test) {
  const auto mark = [&](int frame, std::int64_t first, std::int64_t count, std::uint64_t* words) {
    auto cursor = source.at(frame, first, 1);
    for (std::int64_t done = 0; done < count; done += bits_per_word) {
      const auto bits = static_cast<int>(smaller<std::int64_t>(count - done, bits_per_word));
      std::uint64_t word = 0;
      for (int bit = 0; bit < bits; ++bit, cursor.advance()) {
        word |= static_cast<std::uint64_t>(cursor.admitted() && detail::apply_on_cpu(test, cursor.item()))
                << bit;
      }
      *words++ = word;
    }
  };
  compact_on_cpu(call, checked_selection(call, raw_source_of(source), output, kind), mark);
}

}  // namespace muster::detail
