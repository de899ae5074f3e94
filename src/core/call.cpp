#include "muster/detail/call.hpp"

#include "core/backend.hpp"
#include "core/message.hpp"

namespace muster::detail {

call::call(context& context, const char* operation)
    : backend_(context.backend()),
      operation_(operation),
      scratch_mark_(backend_.scratch().mark()),
      callers_device_(backend_.enter(*this)) {}

call::~call() {
  backend_.scratch().give_back(scratch_mark_, backend_.memory());
  backend_.leave(callers_device_);
}

bool call::on_gpu() const { return backend_.memory() == memory_kind::device; }

void call::fail(error_code code, const std::string& text) const {
  throw error{code, message(operation_, ": ", text)};
}

std::byte* call::scratch_bytes(std::size_t bytes) { return backend_.scratch().take(*this, bytes); }

void call::zero(void* data, std::size_t bytes) const {
  if (bytes != 0) backend_.zero(*this, data, bytes);
}

}  // namespace muster::detail
