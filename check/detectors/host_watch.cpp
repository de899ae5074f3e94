#include "check/detectors/host_watch.hpp"

#include <sys/mman.h>

#include <bit>
#include <utility>

namespace muster::check {
namespace {

constexpr std::uint64_t page_bytes = 4096;
constexpr std::uint64_t margin_bytes = 512;
constexpr std::size_t most_ranges = 32;  // since each costs two system calls in every CUDA call

void protect(std::uint64_t first, std::uint64_t end, int allowed) {
  mprotect(std::bit_cast<void*>(first), end - first, allowed);
}

}  // namespace

void host_watch::add(const work& place, const allocation& owner, std::uint64_t first, std::uint64_t end,
                     bool writes) {
  if (!owner.host_can_touch() || owner.contents.is_borrowed() || first >= end) return;
  // A system call fails on a protected page, and raises no signal. So a page that is only partly in use is
  // left open, as the program may be reading a file into the rest of it.
  const bool is_one_page = owner.size() <= page_bytes;
  const std::uint64_t from = is_one_page ? 0 : round_up(first - first % margin_bytes, page_bytes);
  const std::uint64_t to = is_one_page || end + margin_bytes >= owner.size()
                               ? round_up(owner.size(), page_bytes)
                               : round_up(end, margin_bytes) / page_bytes * page_bytes;
  if (from >= to) return;
  const range added{&owner, owner.address + from, owner.address + to, writes, place.chain, place.step};
  std::erase_if(ranges_, [&](const range& old) {
    return old.first == added.first && old.end == added.end && old.writes == writes &&
           old.chain == place.chain;
  });
  if (ranges_.size() == most_ranges) ranges_.pop_front();
  ranges_.push_back(added);
}

void host_watch::impose(const vector_clock& host) {
  std::erase_if(ranges_, [&](const range& old) { return host.at(old.chain) >= old.step; });
  for (const bool writes : {false, true})
    for (const range& each : ranges_)
      if (each.writes == writes) protect(each.first, each.end, writes ? PROT_NONE : PROT_READ);
  is_imposed_ = true;
}

void host_watch::lift() {
  if (!std::exchange(is_imposed_, false)) return;
  for (const range& each : ranges_) protect(each.first, each.end, PROT_READ | PROT_WRITE);
}

void host_watch::lift_page(std::uint64_t address) {
  const std::uint64_t first = address - address % page_bytes;
  protect(first, first + page_bytes, PROT_READ | PROT_WRITE);
}

void host_watch::drop(const allocation& freed) {
  std::erase_if(ranges_, [&](const range& old) { return old.owner == &freed; });
}

}  // namespace muster::check
