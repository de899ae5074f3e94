#include "support/placed_image.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstring>
#include <iterator>
#include <system_error>

#include "support/picture.hpp"

namespace muster::tests {
namespace {

std::int64_t page_size() { return sysconf(_SC_PAGESIZE); }

std::int64_t whole_pages(std::int64_t size) { return (size + page_size() - 1) / page_size() * page_size(); }

// Where the rows lie, in bytes, before any is flipped or repeated.
struct spacing {
  std::int64_t offset;
  std::int64_t row;
  std::int64_t frame;
};

spacing spacing_of(const layout& shape, extent size, std::int64_t row_bytes, std::int64_t unit) {
  if (shape.fenced != fence::none) {
    const std::int64_t row = whole_pages(row_bytes) + page_size();
    return {shape.fenced == fence::after_rows ? whole_pages(row_bytes) - row_bytes : 0, row,
            row * size.height};
  }
  const std::int64_t row = row_bytes + shape.row_padding * unit;
  if (shape.interleaved) return {shape.offset * unit, row * size.batch, row};
  return {shape.offset * unit, row, row * size.height + shape.frame_padding * unit};
}

std::int64_t stride_of(order direction, std::int64_t distance) {
  if (direction == order::repeated) return 0;
  return direction == order::backward ? -distance : distance;
}

}  // namespace

std::ostream& operator<<(std::ostream& out, const layout& shape) {
  constexpr std::array orders{"forward", "backward", "repeated"};
  constexpr std::array fences{"", ", fenced before rows", ", fenced after rows"};
  return out << "offset " << shape.offset << ", padding " << shape.row_padding << " and "
             << shape.frame_padding << ", rows " << orders.at(static_cast<std::size_t>(shape.rows))
             << ", frames " << orders.at(static_cast<std::size_t>(shape.frames))
             << (shape.interleaved ? ", interleaved" : "")
             << fences.at(static_cast<std::size_t>(shape.fenced));
}

placed_image::placed_image(context& context, extent size, const item_type& type, const layout& shape)
    : context_(&context),
      row_bytes_(size.width * static_cast<std::int64_t>(type.size)),
      fenced_(shape.fenced != fence::none),
      view_(nullptr, context.memory(), size, row_bytes_) {
  if (item_count(size) == 0) return;
  const spacing apart = spacing_of(shape, size, row_bytes_, static_cast<std::int64_t>(type.alignment));
  const std::int64_t last_row = shape.rows == order::repeated ? 0 : apart.row * (size.height - 1);
  const std::int64_t last_frame = shape.frames == order::repeated ? 0 : apart.frame * (size.batch - 1);
  allocate(static_cast<std::size_t>(apart.offset + last_row + last_frame + row_bytes_));
  const std::int64_t first = apart.offset + (shape.rows == order::backward ? last_row : 0) +
                             (shape.frames == order::backward ? last_frame : 0);
  view_ = {storage_.data() + first, context.memory(), size, stride_of(shape.rows, apart.row),
           stride_of(shape.frames, apart.frame)};
}

void placed_image::allocate(std::size_t size) {
  if (!fenced_ || context_->memory() != memory_kind::host) {
    allocation_ = {*context_, static_cast<std::int64_t>(size)};
    storage_ = allocation_.view();
    return;
  }
  const std::size_t length = size + static_cast<std::size_t>(2 * page_size());
  void* pages = mmap(nullptr, length, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (pages == MAP_FAILED) throw std::system_error{errno, std::generic_category(), "mmap"};
  mapping_.reset(pages, [length](void* start) { munmap(start, length); });
  storage_ = {static_cast<std::byte*>(pages) + page_size(), memory_kind::host,
              static_cast<std::int64_t>(size)};
}

void placed_image::open_pages(std::byte* row) const {
  std::byte* first = row - (row - storage_.data()) % page_size();
  const auto length = static_cast<std::size_t>(whole_pages(row_bytes_));
  if (mprotect(first, length, PROT_READ | PROT_WRITE) != 0) {
    throw std::system_error{errno, std::generic_category(), "mprotect"};
  }
  std::memset(first, std::to_integer<int>(poison), length);
}

// Where each row starts in the storage, in raster order.
std::vector<std::int64_t> placed_image::row_places() const {
  std::vector<std::int64_t> places;
  if (row_bytes_ == 0) return places;
  for (int frame = 0; frame < view_.batch(); ++frame) {
    for (int y = 0; y < view_.height(); ++y) places.push_back(view_.row(y, frame) - storage_.data());
  }
  return places;
}

void placed_image::write(std::span<const std::byte> packed) {
  if (packed.empty()) return;
  bytes staged(fenced_ ? 0 : static_cast<std::size_t>(storage_.size()), poison);
  const std::byte* source = packed.data();
  for (const std::int64_t place : row_places()) {
    if (mapping_) open_pages(storage_.data() + place);
    if (fenced_) {
      upload(*context_, array_view{source, memory_kind::host, row_bytes_}, storage_.slice(place, row_bytes_));
    } else {
      std::copy_n(source, row_bytes_, staged.begin() + place);
    }
    source += row_bytes_;
  }
  if (!fenced_) upload(*context_, host_view(staged), storage_);
}

bytes placed_image::read() const {
  const bytes whole = fenced_ || storage_.size() == 0 ? bytes{} : download_sync(*context_, storage_);
  bytes packed;
  for (const std::int64_t place : row_places()) {
    if (fenced_) {
      std::ranges::copy(download_sync(*context_, storage_.slice(place, row_bytes_)),
                        std::back_inserter(packed));
    } else {
      std::copy_n(whole.begin() + place, row_bytes_, std::back_inserter(packed));
    }
  }
  return packed;
}

bool placed_image::gaps_hold_poison() const {
  if (fenced_ || storage_.size() == 0) return true;
  bytes whole = download_sync(*context_, storage_);
  for (const std::int64_t place : row_places()) std::fill_n(whole.begin() + place, row_bytes_, poison);
  return whole == bytes(whole.size(), poison);
}

}  // namespace muster::tests
