#include "muster/context.hpp"

#include <utility>

#include "core/backend.hpp"

namespace muster {

context::context(std::unique_ptr<detail::backend> backend) : backend_(std::move(backend)) {}
context::context(context&&) noexcept = default;
context& context::operator=(context&&) noexcept = default;
context::~context() = default;

detail::backend& context::backend() const {
  if (!backend_) throw error{error_code::invalid_argument, "context: used after it was moved from"};
  return *backend_;
}

memory_kind context::memory() const { return backend().memory(); }

std::size_t context::scratch_bytes() const { return backend().scratch().bytes_held(); }

void context::sync() {
  const detail::call call{*this, "sync"};
  backend().check_can_wait(call);
  backend().sync(call);
}

bool built_with_cuda() { return detail::has_cuda; }

const char* version() { return MUSTER_VERSION; }

}  // namespace muster
