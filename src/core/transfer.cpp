// Allocation, uploads and downloads, for every kind of owner.

#include <cstdlib>

#include "core/backend.hpp"
#include "core/message.hpp"
#include "muster/detail/owner.hpp"
#include "muster/list.hpp"

namespace muster::detail {
namespace {

// Frames whose rows all lie one stride apart are one tall frame.
bool frames_follow(const region& view) {
  return view.frame_stride == unchecked_product(view.row_stride, view.height);
}

void check_copy(const call& call, const region& from, const region& to) {
  if (from.width != to.width || from.height != to.height || from.batch != to.batch) {
    call.fail(error_code::invalid_argument,
              message("from is ", from.width, " x ", from.height, " in a batch of ", from.batch,
                      ", but to is ", to.width, " x ", to.height, " in a batch of ", to.batch));
  }
  if (!to.empty() && ((to.height > 1 && to.row_stride == 0) || (to.batch > 1 && to.frame_stride == 0))) {
    call.fail(error_code::invalid_argument, "to has a stride of 0, which only an input may have");
  }
  call.check_apart("to", to, "from", from);
}

void copy(const call& call, region from, region to) {
  if (from.empty()) return;
  if (frames_follow(from) && frames_follow(to) && std::int64_t{from.height} * from.batch <= max_side) {
    from.height = to.height = from.height * from.batch;
    from.batch = to.batch = 1;
  }
  if (from.rows_touch() && to.rows_touch()) {
    from = from.flattened();
    to = to.flattened();
  }
  for (int frame = 0; frame < from.batch; ++frame) {
    region source = from;
    region target = to;
    source.data = from.row(0, frame);
    target.data = to.row(0, frame);
    call.backend().copy(call, source, target);
  }
}

}  // namespace

buffer allocate(context& context, const char* operation, const region& shape) {
  const call call{context, operation};
  const std::size_t bytes = checked_item_count(operation, shape) * static_cast<std::size_t>(shape.item_size);
  return bytes == 0 ? buffer{} : call.backend().allocate(call, bytes);
}

void zero_region(context& context, const char* operation, const region& target) {
  const call call{context, operation};
  call.check("the view", target);
  call.zero(target.data, static_cast<std::size_t>(target.frame_stride * target.batch));
}

void upload_region(context& context, const region& from, const region& to) {
  const call call{context, "upload"};
  call.check("from", from, memory_kind::host);
  call.check("to", to);
  check_copy(call, from, to);
  copy(call, from, to);
}

void upload_list(context& context, const region& from, const raw_list& to) {
  const call call{context, "upload"};
  call.check("from", from, memory_kind::host);
  call.check("to", to, 1);
  call.check_apart("to", to, "from", from);
  region source = from;
  region target = to.items;
  source.width = target.width = smaller(from.width, to.capacity());
  copy(call, source, target);
  call.backend().store(call, to.states, {.found = static_cast<std::uint64_t>(from.width)});
}

void download_region_sync(context& context, const char* operation, const region& from, const region& to) {
  const call call{context, operation};
  call.check("the view", from);
  call.check("to", to, memory_kind::host);
  check_copy(call, from, to);
  call.backend().check_can_wait(call);
  copy(call, from, to);
  call.backend().sync(call);
}

}  // namespace muster::detail
