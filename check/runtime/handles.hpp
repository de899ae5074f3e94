#pragma once

#include <map>
#include <memory>
#include <utility>

#include "check/runtime/call.hpp"

namespace muster::check::runtime {

// Handles count up and are never reused, so a stale one is always an error. They start above the constants,
// such as cudaStreamPerThread.
template <class Handle>
Handle new_handle() {
  static std::uint64_t last = 0x1000;
  return std::bit_cast<Handle>(last += 0x10);
}

// The objects of one kind that the program has made. Whatever uses one may outlive its handle.
template <class Handle, class Object, cudaError_t Unknown = cudaErrorInvalidResourceHandle>
class handle_table {
 public:
  Handle add(std::shared_ptr<Object> made) {
    return objects_.emplace(new_handle<Handle>(), std::move(made)).first->first;
  }
  Handle add(Object made) { return add(std::make_shared<Object>(std::move(made))); }

  [[nodiscard]] const std::shared_ptr<Object>& share(Handle handle) const {
    const auto found = objects_.find(handle);
    require(found != objects_.end(), Unknown);
    return found->second;
  }
  [[nodiscard]] Object& at(Handle handle) const { return *share(handle); }
  [[nodiscard]] bool contains(Handle handle) const { return objects_.contains(handle); }

  void erase(Handle handle) { require(objects_.erase(handle) == 1, Unknown); }
  void clear() { objects_.clear(); }

  [[nodiscard]] auto begin() const { return objects_.begin(); }
  [[nodiscard]] auto end() const { return objects_.end(); }

 private:
  std::map<Handle, std::shared_ptr<Object>> objects_;
};

}  // namespace muster::check::runtime
