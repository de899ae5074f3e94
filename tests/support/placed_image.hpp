#pragma once

// Puts pixels in a context's memory in an awkward layout, where a stray read or write shows.

#include <cstddef>
#include <cstdint>
#include <memory>
#include <ostream>
#include <span>
#include <vector>

#include "muster/array.hpp"
#include "muster/image.hpp"
#include "support/item_type.hpp"

namespace muster::tests {

// Fills every byte that isn't data. As a sample of any type it is large and positive, so it passes the
// suite's tests and masks.
inline constexpr std::byte poison{0x7B};

enum class order { forward, backward, repeated };

// On the CPU, a fence is a page that faults. On a GPU it is memory that was never written, for checking tools
// to watch.
enum class fence { none, before_rows, after_rows };

// Distances are in units of the item's alignment.
struct layout {
  int offset = 0;
  int row_padding = 0;
  int frame_padding = 0;
  order rows = order::forward;
  order frames = order::forward;
  bool interleaved = false;    // a row of each frame, then the next row of each
  fence fenced = fence::none;  // replaces the offset and the padding
};

std::ostream& operator<<(std::ostream& out, const layout& shape);

// The allocation ends with the last byte of a row.
class placed_image {
 public:
  placed_image(context& context, extent size, const item_type& type, const layout& shape);

  // Also poisons the bytes between the rows.
  void write(std::span<const std::byte> packed);

  // These two wait. A fence guards itself, so only the rows of a fenced image are read.
  [[nodiscard]] std::vector<std::byte> read() const;
  [[nodiscard]] bool gaps_hold_poison() const;

  // Its width counts items, not bytes.
  [[nodiscard]] image_view<std::byte> view() const { return view_; }

 private:
  void allocate(std::size_t size);
  void open_pages(std::byte* row) const;
  [[nodiscard]] std::vector<std::int64_t> row_places() const;

  context* context_;
  std::int64_t row_bytes_;
  bool fenced_;
  array<std::byte> allocation_;
  std::shared_ptr<void> mapping_;
  array_view<std::byte> storage_;
  image_view<std::byte> view_;
};

}  // namespace muster::tests
