#include "check/machine/storage.hpp"

#include <sys/mman.h>

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <new>

namespace muster::check {
namespace {

constexpr std::uint64_t bytes_per_origin = 4;

}  // namespace

lazy_bytes::lazy_bytes(std::uint64_t size) {
  // calloc would refuse more than the machine has, even if little of it is ever touched.
  void* bytes = size < mapped_size ? std::calloc(size + 1, 1)
                                   : mmap(nullptr, size, PROT_READ | PROT_WRITE,
                                          MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (bytes == nullptr || bytes == MAP_FAILED) throw std::bad_alloc{};
  bytes_ = {static_cast<std::uint8_t*>(bytes), unmapper{size}};
}

void lazy_bytes::unmapper::operator()(std::uint8_t* bytes) const {
  if (size < mapped_size)
    std::free(bytes);
  else
    munmap(bytes, size);
}

storage::storage(std::uint64_t size) : size_(size), owned_(size), known_(size) { bytes_ = owned_.data(); }

storage storage::for_host(std::uint64_t size) {
  storage made;
  made.size_ = size;
  made.owned_ = lazy_bytes{size + lazy_bytes::mapped_size};  // aligned, and apart from the next
  made.bytes_ = made.owned_.data();
  return made;
}

storage storage::borrowed(void* first, std::uint64_t size) {
  storage made;
  made.size_ = size;
  made.bytes_ = static_cast<std::uint8_t*>(first);
  return made;
}

origin_id storage::origin_at(std::uint64_t offset) const {
  origin_id origin = 0;
  if (has_origins())
    std::memcpy(&origin, origins_.data() + offset / bytes_per_origin * sizeof origin, sizeof origin);
  return origin;
}

void storage::set_origin(std::uint64_t offset, std::uint64_t bytes, origin_id origin) {
  if (!has_origins()) origins_ = lazy_bytes{(size_ / bytes_per_origin + 1) * sizeof origin};
  for (std::uint64_t word = offset / bytes_per_origin; word * bytes_per_origin < offset + bytes; ++word)
    std::memcpy(origins_.data() + word * sizeof origin, &origin, sizeof origin);
}

void storage::mark_known(std::uint64_t offset, std::uint64_t bytes) const {
  if (known() != nullptr) std::memset(known() + offset, 0xff, bytes);
}

void storage::copy_from(std::uint64_t offset, const storage& source, std::uint64_t source_offset,
                        std::uint64_t bytes) {
  std::memmove(bytes_ + offset, source.bytes_ + source_offset, bytes);
  if (known() == nullptr || source.known() == nullptr) {
    mark_known(offset, bytes);
    return;
  }
  std::memmove(known() + offset, source.known() + source_offset, bytes);
  if (!has_origins() && !source.has_origins()) return;
  for (std::uint64_t byte = 0; byte < bytes; ++byte)
    if (known()[offset + byte] != 0xff) set_origin(offset + byte, 1, source.origin_at(source_offset + byte));
}

void storage::reset() {
  std::fill_n(bytes_, size_, 0);
  std::fill_n(known(), size_, 0);
  origins_ = {};
}

void storage::discard() {
  if (known() == nullptr) {
    madvise(owned_.data(), size_, MADV_DONTNEED);
    return;
  }
  bytes_ = nullptr;
  owned_ = {};
  known_ = {};
  origins_ = {};
}

}  // namespace muster::check
