#pragma once

#include <cstdint>
#include <memory>

namespace muster::check {

// A sparse map from keys to times, which are 0 unless raised. Copies share their nodes, so copying is free,
// and joining two clocks costs only as much as they differ.
class vector_clock {
 public:
  [[nodiscard]] std::uint32_t at(std::uint64_t key) const;
  [[nodiscard]] bool empty() const { return root_ == nullptr; }

  // True only of clocks that are equal, though not of all such.
  [[nodiscard]] bool same_as(const vector_clock& other) const { return root_ == other.root_; }

  // Each takes the later time.
  void raise(std::uint64_t key, std::uint32_t time);
  void join(const vector_clock& other);

  struct node;

 private:
  std::shared_ptr<const node> root_;
};

}  // namespace muster::check
