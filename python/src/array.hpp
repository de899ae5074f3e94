#pragma once

#include <nanobind/nanobind.h>
#include <nanobind/ndarray.h>

#include <cstdint>
#include <optional>
#include <tuple>

#include "muster/muster.hpp"

namespace muster::python {

namespace nb = nanobind;

// Python knows memory by its address.
using address = std::uintptr_t;

template <class T>
T* pointer_to(address at) {
  return reinterpret_cast<T*>(at);  // NOLINT(performance-no-int-to-ptr)
}

// Where a list is: its states, its items, its capacity and its batch.
using list_place = std::tuple<address, address, std::int64_t, int>;

// Where counts are: their words, bins, channels and batch.
using counts_place = std::tuple<address, int, int, int>;

// An input, seen through DLPack. It keeps the memory alive.
class array {
 public:
  // `exported` is a DLPack capsule or a NumPy array.
  explicit array(nb::handle exported);

  [[nodiscard]] const nb::tuple& shape() const { return shape_; }
  [[nodiscard]] nb::str dtype() const;  // as NumPy names it
  [[nodiscard]] address start() const { return reinterpret_cast<address>(data_.data()); }
  [[nodiscard]] memory_kind memory() const;
  [[nodiscard]] std::size_t item_count() const { return data_.size(); }
  [[nodiscard]] bool is_packed() const;

  // Whether view() can describe it. The axes are (items) or (..., rows, columns), and then channels if
  // `colour`. All those in front make one batch.
  [[nodiscard]] bool has_rows(bool colour) const { return layout_of(colour).has_value(); }
  [[nodiscard]] any_view view(bool colour = false) const;
  [[nodiscard]] extent size() const { return checked_layout(false).size; }

  // One frame within the limits, with rows: the usual input, which needs no other check of its shape.
  [[nodiscard]] bool is_plain_image() const {
    return data_.ndim() == 2 && data_.size() <= max_items && has_rows(false);
  }

  // The caller has checked the type.
  template <class T>
  [[nodiscard]] image_view<const T> image() const {
    const layout rows = checked_layout(false);
    return {static_cast<const T*>(data_.data()), memory(), rows.size, rows.row_stride, rows.frame_stride};
  }

  // For a packed array.
  template <class T>
  [[nodiscard]] array_view<const T> items() const {
    return {static_cast<const T*>(data_.data()), memory(), static_cast<std::int64_t>(data_.size())};
  }

  // Calls `use` with the image_view of an image of 8 or 16 bits.
  template <class Use>
  void at_its_depth(const Use& use) const {
    if (data_.itemsize() == 1) {
      use(image<std::uint8_t>());
    } else {
      use(image<std::uint16_t>());
    }
  }

 private:
  struct layout {
    extent size;
    int channels = 1;
    std::int64_t row_stride = 0;
    std::int64_t frame_stride = 0;
  };

  [[nodiscard]] std::optional<layout> layout_of(bool colour) const;
  [[nodiscard]] layout checked_layout(bool colour) const;
  [[nodiscard]] std::optional<std::int64_t> joint_stride(int first, int end) const;
  [[nodiscard]] std::int64_t joint_size(int first, int end) const;
  [[nodiscard]] sample_type type() const;

  nb::ndarray<nb::ro> data_;
  nb::tuple shape_;
};

}  // namespace muster::python
