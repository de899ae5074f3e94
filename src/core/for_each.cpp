#include "muster/for_each.hpp"

#include "core/message.hpp"

namespace muster::detail {

void check_for_each(const call& call, const raw_list& items, const for_each_options& options) {
  call.check("items", items, items.items.batch);
  const region& flags = options.feeds.region();
  if (flags.width == 0) return;
  call.check("options.feeds", flags);
  if (flags.batch != items.items.batch) {
    call.fail(error_code::invalid_argument,
              message("options.feeds has a batch of ", flags.batch, ", but needs ", items.items.batch));
  }
  call.check_apart("items", items, "options.feeds", flags);
}

}  // namespace muster::detail
