#include "check/detectors/shadow.hpp"

namespace muster::check {
namespace {

template <class Cell>
void repeat_each(shadow_page::plane<Cell>& cells, std::size_t count, unsigned doublings) {
  if (cells == nullptr) return;
  auto finer = std::make_unique<Cell[]>(count << doublings);
  for (std::size_t index = 0; index < count << doublings; ++index) finer[index] = cells[index >> doublings];
  cells = std::move(finer);
}

}  // namespace

void shadow_page::split(unsigned shift) {
  repeat_each(writes, cells(), cell_shift_ - shift);
  repeat_each(reads, cells(), cell_shift_ - shift);
  repeat_each(second_reads, cells(), cell_shift_ - shift);
  repeat_each(more_reads, cells(), cell_shift_ - shift);
  repeat_each(strong, cells(), cell_shift_ - shift);
  cell_shift_ = shift;
}

void shadow::keep_read(shadow_page& page, std::size_t cell, record read) {
  if (!keeps_more_reads()) return;
  std::uint16_t& first = page.ensure(page.more_reads)[cell];
  more_reads_.push_back({read, first});
  first = more_reads_.size();
}

shadow_page& shadow::add(std::uint64_t offset) {
  const std::uint64_t volume = offset / volume_bytes;
  if (volume >= volumes_.size()) volumes_.resize(volume + 1);
  volumes_[volume].resize(offset % volume_bytes / shadow_page::bytes + 1);
  return volumes_[volume].back();
}

}  // namespace muster::check
