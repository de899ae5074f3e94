#include "muster/list.hpp"

#include "core/message.hpp"

namespace muster::detail {

std::vector<list_state> fetch_states_sync(context& context, const char* operation, const raw_list& list) {
  std::vector<list_state> states(checked_item_count(operation, list.state_region()));
  download_region_sync(context, operation, list.state_region(),
                       packed_region(states.data(), memory_kind::host, 1, 1, list.items.batch));
  return states;
}

list_state fetch_only_state_sync(context& context, const char* operation, const raw_list& list) {
  if (list.items.batch != 1) {
    throw error{error_code::invalid_argument,
                message(operation, ": the list has a batch of ", list.items.batch,
                        ", not 1; pick a frame() or use fetch_batch_sync")};
  }
  return fetch_states_sync(context, operation, list).front();
}

void require_whole(const char* operation, const raw_list& list, int frame, const list_state& state) {
  const auto subject = [&] {
    return list.items.batch == 1 ? message(operation, ": the list") : message(operation, ": frame ", frame);
  };
  if (state.found > static_cast<std::uint64_t>(list.capacity())) {
    throw error{error_code::overflow, message(subject(), " needs a capacity of ", state.found, " but has ",
                                              list.capacity(), "; fetch_partial_sync returns what it holds")};
  }
  if (state.incomplete != 0) {
    throw error{error_code::incomplete,
                message(subject(), " was made from a list that had overflowed; give that one more capacity")};
  }
}

}  // namespace muster::detail
