// A Patricia tree whose nodes never change. A join hands back one of its arguments' nodes wherever it can,
// which is what keeps related clocks sharing.

#include "check/detectors/vector_clock.hpp"

#include <bit>
#include <utility>

namespace muster::check {

struct vector_clock::node {
  std::uint64_t prefix = 0;  // a leaf's key, or the bits above `split` that a branch's keys share
  std::uint64_t split = 0;   // the highest bit in which they differ; 0 for a leaf
  std::uint32_t time = 0;
  std::shared_ptr<const node> zero;
  std::shared_ptr<const node> one;
};

namespace {

using node = vector_clock::node;
using tree = std::shared_ptr<const node>;

std::uint64_t bits_above(std::uint64_t key, std::uint64_t split) { return key & ~(split | (split - 1)); }

tree branch(std::uint64_t prefix, std::uint64_t split, tree zero, tree one) {
  return std::make_shared<const node>(node{prefix, split, 0, std::move(zero), std::move(one)});
}

tree with_children(const tree& old, tree zero, tree one) {
  if (zero == old->zero && one == old->one) return old;
  return branch(old->prefix, old->split, std::move(zero), std::move(one));
}

tree joined(const tree& a, const tree& b) {  // NOLINT(misc-no-recursion): 64 deep at most, for each tree
  if (a == b || b == nullptr) return a;
  if (a == nullptr) return b;
  if (a->split < b->split) return joined(b, a);
  if (a->split == b->split && a->prefix == b->prefix) {
    if (a->split == 0) return a->time > b->time ? a : b;
    tree zero = joined(a->zero, b->zero);
    tree one = joined(a->one, b->one);
    return zero == b->zero && one == b->one ? b : with_children(a, std::move(zero), std::move(one));
  }
  if (a->split > b->split && bits_above(b->prefix, a->split) == a->prefix) {
    return (b->prefix & a->split) == 0 ? with_children(a, joined(a->zero, b), a->one)
                                       : with_children(a, a->zero, joined(a->one, b));
  }
  const std::uint64_t split = std::bit_floor(a->prefix ^ b->prefix);
  const bool a_is_first = (a->prefix & split) == 0;
  return branch(bits_above(a->prefix, split), split, a_is_first ? a : b, a_is_first ? b : a);
}

}  // namespace

std::uint32_t vector_clock::at(std::uint64_t key) const {
  const node* here = root_.get();
  if (here == nullptr) return 0;
  while (here->split != 0) here = ((key & here->split) == 0 ? here->zero : here->one).get();
  return here->prefix == key ? here->time : 0;
}

void vector_clock::raise(std::uint64_t key, std::uint32_t time) {
  if (at(key) < time)
    root_ = joined(root_, std::make_shared<const node>(node{key, 0, time, nullptr, nullptr}));
}

void vector_clock::join(const vector_clock& other) {
  if (other.root_ != nullptr && other.root_ != root_) root_ = joined(root_, other.root_);
}

}  // namespace muster::check
