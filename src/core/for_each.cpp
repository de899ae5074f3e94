#include "muster/for_each.hpp"

#include "core/message.hpp"

namespace muster {

void incomplete_flags::check(const detail::call& call, const detail::raw_list& items) const {
  call.check_bins("options.feeds", bins_, rows_.height);
  if (rows_.width == 0) return;
  call.check("options.feeds", rows_);
  if (rows_.batch != items.items.batch) {
    call.fail(error_code::invalid_argument, detail::message("options.feeds has a batch of ", rows_.batch,
                                                            ", but needs ", items.items.batch));
  }
  call.check_apart("items", items, "options.feeds", rows_);
}

}  // namespace muster
