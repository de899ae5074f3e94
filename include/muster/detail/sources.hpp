#pragma once

// A source presents any input of select or vote as frames of numbered items, to both back ends:
//   limit(), batch()        the most items that a frame can have, and the number of frames
//   size(frame)             the items that it has; a list's is known only where the list is
//   at(frame, index, step)  a cursor with admitted(), item(), and advance() to go on by `step`
//   items(), states(), mask()  the memory it reads, for checks and for compiled code
// A cursor over values also says whether its item is_followed_by() so many others in memory.

#include <cstdint>
#include <type_traits>

#include "muster/detail/call.hpp"
#include "muster/detail/divider.hpp"

namespace muster::detail {

// The item of an extent.
struct position {
  int x;
  int y;
  int frame;
};

// Calls a user's function on an item. One that takes a position may leave out the frame. Each side has its
// own form: given one for both, nvcc would accept a host function for the GPU, and drop the call.
template <class Function, class Item, class... Rest>
decltype(auto) apply_on_cpu(const Function& function, const Item& item, Rest&... rest) {
  if constexpr (!std::is_same_v<Item, position>) {
    return function(item, rest...);
  } else if constexpr (std::is_invocable_v<const Function&, int, int, int, Rest&...>) {
    return function(item.x, item.y, item.frame, rest...);
  } else {
    return function(item.x, item.y, rest...);
  }
}

#ifdef __CUDACC__
template <class Function, class Item, class... Rest>
__device__ decltype(auto) apply_on_gpu(const Function& function, const Item& item, Rest&... rest) {
  if constexpr (!std::is_same_v<Item, position>) {
    return function(item, rest...);
  } else if constexpr (std::is_invocable_v<const Function&, int, int, int, Rest&...>) {
    return function(item.x, item.y, item.frame, rest...);
  } else {
    return function(item.x, item.y, rest...);
  }
}
#endif

// The numbers from 0 up to a count.
struct index_source {
  using value_type = std::int64_t;
  static constexpr bool has_values = false;
  static constexpr bool has_positions = false;

  struct cursor {
    std::int64_t index;
    int step;

    [[nodiscard]] MUSTER_HOST_DEVICE static bool admitted() { return true; }
    [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t item() const { return index; }
    MUSTER_HOST_DEVICE void advance() { index += step; }
  };

  std::int64_t count;

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t limit() const { return count; }
  [[nodiscard]] MUSTER_HOST_DEVICE static int batch() { return 1; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t size(int /*frame*/) const { return count; }
  [[nodiscard]] MUSTER_HOST_DEVICE static cursor at(int /*frame*/, std::int64_t index, int step) {
    return {index, step};
  }
  [[nodiscard]] region items() const { return {.width = count}; }
  [[nodiscard]] MUSTER_HOST_DEVICE static const list_state* states() { return nullptr; }
  [[nodiscard]] MUSTER_HOST_DEVICE static mask_view mask() { return {}; }
};

// The values of a list, or of an array, which is a list with no states that is always full.
template <class T>
struct run_source {
  using value_type = T;
  static constexpr bool has_values = true;
  static constexpr bool has_positions = false;

  struct cursor {
    const T* values;
    std::int64_t index;
    int step;

    [[nodiscard]] MUSTER_HOST_DEVICE static bool admitted() { return true; }
    [[nodiscard]] MUSTER_HOST_DEVICE const T& item() const { return values[index]; }
    [[nodiscard]] MUSTER_HOST_DEVICE static bool is_followed_by(int /*count*/) { return true; }
    MUSTER_HOST_DEVICE void advance() { index += step; }
  };

  list_view<const T> values;

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t limit() const { return values.capacity(); }
  [[nodiscard]] MUSTER_HOST_DEVICE int batch() const { return values.batch(); }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t size(int frame) const {
    return states() != nullptr ? values.frame(frame).stored() : limit();
  }
  [[nodiscard]] MUSTER_HOST_DEVICE cursor at(int frame, std::int64_t index, int step) const {
    return {values.data() + frame * limit(), index, step};
  }
  [[nodiscard]] region items() const { return values.raw().items; }
  [[nodiscard]] MUSTER_HOST_DEVICE const list_state* states() const { return values.states(); }
  [[nodiscard]] MUSTER_HOST_DEVICE static mask_view mask() { return {}; }
};

// The positions of an extent, in raster order.
struct position_source {
  using value_type = position;
  static constexpr bool has_values = false;
  static constexpr bool has_positions = true;

  struct cursor {
    mask_view mask;
    position place;
    int width;
    int step_x;
    int step_y;

    [[nodiscard]] MUSTER_HOST_DEVICE bool admitted() const {
      return mask.data() == nullptr || mask(place.x, place.y, place.frame) != 0;
    }
    [[nodiscard]] MUSTER_HOST_DEVICE position item() const { return place; }
    MUSTER_HOST_DEVICE void advance() {
      place.x += step_x;
      place.y += step_y;
      if (place.x >= width) {
        place.x -= width;
        ++place.y;
      }
    }
  };

  extent shape;
  mask_view admits;
  divider rows{shape.width};

  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t limit() const {
    return std::int64_t{shape.width} * shape.height;
  }
  [[nodiscard]] MUSTER_HOST_DEVICE int batch() const { return shape.batch; }
  [[nodiscard]] MUSTER_HOST_DEVICE std::int64_t size(int /*frame*/) const { return limit(); }
  [[nodiscard]] MUSTER_HOST_DEVICE cursor at(int frame, std::int64_t index, int step) const {
    const divider::result start = rows.divide(index);
    const divider::result stride = rows.divide(step);
    const position place{static_cast<int>(start.remainder), static_cast<int>(start.quotient), frame};
    return {admits, place, shape.width, static_cast<int>(stride.remainder),
            static_cast<int>(stride.quotient)};
  }
  [[nodiscard]] region items() const {
    return {.width = shape.width, .height = shape.height, .batch = shape.batch};
  }
  [[nodiscard]] MUSTER_HOST_DEVICE static const list_state* states() { return nullptr; }
  [[nodiscard]] MUSTER_HOST_DEVICE mask_view mask() const { return admits; }
};

// The pixels of an image, in raster order.
template <class T>
struct pixel_source : position_source {
  using value_type = T;
  static constexpr bool has_values = true;

  struct cursor : position_source::cursor {
    image_view<const T> pixels;

    [[nodiscard]] MUSTER_HOST_DEVICE const T& item() const { return pixels(place.x, place.y, place.frame); }
    [[nodiscard]] MUSTER_HOST_DEVICE bool is_followed_by(int count) const { return place.x + count < width; }
  };

  image_view<const T> pixels;

  [[nodiscard]] MUSTER_HOST_DEVICE cursor at(int frame, std::int64_t index, int step) const {
    return {position_source::at(frame, index, step), pixels};
  }
  [[nodiscard]] region items() const { return region_of(pixels); }
};

// Whether a frame of a list with these states, which are null for other inputs, has lost items.
MUSTER_HOST_DEVICE inline bool lost_items(const list_state* states, int frame, std::int64_t capacity) {
  return states != nullptr &&
         (states[frame].incomplete != 0 || states[frame].found > static_cast<std::uint64_t>(capacity));
}

// The source for each kind of input, checked.

inline index_source source_of(const call& call, std::int64_t count, const mask_view& mask) {
  const index_source source{count};
  checked_item_count(call.operation(), source.items());
  static_cast<void>(call.check_mask(mask, source.items(), false));
  return source;
}

inline position_source source_of(const call& call, extent size, const mask_view& mask) {
  call.check_extent("input", size);
  return {size, call.check_mask(mask, position_source{size, {}}.items(), true)};
}

template <class T>
pixel_source<std::remove_const_t<T>> source_of(const call& call, image_view<T> image, const mask_view& mask) {
  call.check_image("input", region_of(image));
  return {{image.extent(), call.check_mask(mask, region_of(image), true)}, image};
}

template <class T>
run_source<std::remove_const_t<T>> source_of(const call& call, array_view<T> values, const mask_view& mask) {
  call.check("input", region_of(values));
  static_cast<void>(call.check_mask(mask, region_of(values), false));
  return {{values.data(), nullptr, values.memory(), values.size()}};
}

template <class T>
run_source<std::remove_const_t<T>> source_of(const call& call, list_view<T> values, const mask_view& mask) {
  call.check("input", values.raw(), values.batch());
  static_cast<void>(call.check_mask(mask, values.raw().items, false));
  return {values};
}

// A source as compiled code sees it.
struct raw_source {
  region items;                        // null data if the items aren't in memory
  const list_state* states = nullptr;  // null unless it is a list
  mask_view mask = {};

  // For the CPU, since it reads a list's state.
  [[nodiscard]] std::int64_t size(int frame) const {
    if (states == nullptr) return items.frame_items();
    return static_cast<std::int64_t>(smaller(states[frame].found, static_cast<std::uint64_t>(items.width)));
  }
};

template <class Source>
raw_source raw_source_of(const Source& source) {
  return {source.items(), source.states(), source.mask()};
}

// The output shares no bytes with anything that the source reads.
void check_apart(const call& call, const char* name, const region& output, const raw_source& source);

}  // namespace muster::detail
