// Turns the offsets of marked items into the output's points, indices or values.

#include <algorithm>
#include <cstring>
#include <type_traits>

#include "select/marks_cpu.hpp"

namespace muster::detail {
namespace {

// Calls visit(y, shift, part) for each row that has offsets, where an offset plus `shift` is its item's x.
template <class Visit>
void for_each_row(std::int64_t width, std::int64_t first, offset_span offsets, const Visit& visit) {
  while (!offsets.empty()) {
    const std::int64_t y = (first + offsets.front()) / width;
    const std::int64_t shift = first - y * width;
    // A row has no more offsets than items, which keeps the search short where rows are.
    const offset_span near = offsets.first(std::min(offsets.size(), static_cast<std::size_t>(width)));
    const offset_span part = near.back() + shift < width
                                 ? near
                                 : offset_span{near.begin(), std::ranges::lower_bound(near, width - shift)};
    visit(y, shift, part);
    offsets = offsets.subspan(part.size());
  }
}

template <class Index>
void write_indices(std::int64_t first, offset_span offsets, Index* output) {
  for (const std::uint16_t offset : offsets) *output++ = static_cast<Index>(first) + offset;
}

void write_points(std::int64_t width, std::int64_t first, offset_span offsets, point* output) {
  for_each_row(width, first, offsets, [&](std::int64_t y, std::int64_t shift, offset_span part) {
    const point origin{static_cast<std::int32_t>(shift), static_cast<std::int32_t>(y)};
    for (const std::uint16_t offset : part) *output++ = {origin.x + offset, origin.y};
  });
}

// Size is std::int64_t, or a constant that turns the copy into a move or two.
template <class Size>
void gather_sized(const region& items, Size size, int frame, std::int64_t first, offset_span offsets,
                  std::byte* output) {
  for_each_row(items.width, first, offsets, [&](std::int64_t y, std::int64_t shift, offset_span part) {
    const std::byte* row = items.row(y, frame);
    std::byte* target = output;
    for (const std::uint16_t offset : part) {
      std::memcpy(target, row + (shift + offset) * size, size);
      target += size;
    }
    output = target;
  });
}

template <std::int64_t... Sizes>
bool gather_if_sized(const region& items, int frame, std::int64_t first, offset_span offsets,
                     std::byte* output) {
  const auto gather = [&](auto size) {
    if (items.item_size == size) gather_sized(items, size, frame, first, offsets, output);
    return items.item_size == size;
  };
  return (gather(std::integral_constant<std::int64_t, Sizes>{}) || ...);
}

}  // namespace

void gather_items(const region& items, int frame, std::int64_t first, offset_span offsets,
                  std::byte* output) {
  const region rows = items.flattened();
  // The sizes of all pixels, points and keypoints.
  if (!gather_if_sized<1, 2, 3, 4, 6, 8, 12, 16>(rows, frame, first, offsets, output)) {
    gather_sized(rows, std::int64_t{rows.item_size}, frame, first, offsets, output);
  }
}

void write_items(const selection& job, int frame, std::int64_t first, offset_span offsets,
                 std::byte* output) {
  if (job.kind == output_kind::values) {
    gather_items(job.input.items, frame, first, offsets, output);
  } else if (job.kind == output_kind::points) {
    write_points(job.input.items.width, first, offsets, reinterpret_cast<point*>(output));
  } else if (job.output.items.item_size == sizeof(std::uint32_t)) {
    write_indices(first, offsets, reinterpret_cast<std::uint32_t*>(output));
  } else {
    write_indices(first, offsets, reinterpret_cast<std::uint64_t*>(output));
  }
}

}  // namespace muster::detail
