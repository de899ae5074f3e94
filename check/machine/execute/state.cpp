#include "check/machine/execute/state.hpp"

#include <algorithm>

namespace muster::check {

void warp::reserve_frame(const call_path& path) {
  constexpr std::size_t external_rows = 8;  // what assert's arguments take, even if a call leaves some out
  const std::size_t needed = path.first_row + path.function->end_row +
                             std::max<std::size_t>(path.function->outgoing_rows, external_rows);
  if (needed <= rows.size()) return;
  rows.resize(needed);
  if (!has_taint) return;
  tainted.resize(needed);
  taints.resize(needed);
}

void warp::start_tracking_taint() {
  has_taint = true;
  tainted.assign(rows.size(), 0);
  taints.resize(rows.size());
}

site_id grid_state::new_site(const call_path& path, std::uint32_t index) {
  if (machine.sites.size() >> site_bits != 0)
    stop({}, progress::unsupported,
         "more than 4 million memory instructions, counting each chain of calls to one");
  machine.sites.push_back({&path, index});
  return machine.sites.size() - 1;
}

void grid_state::stop(const threads& who, progress how, const std::string& reason) {
  tell(&observer::stopped, who, how, reason);
  throw kernel_stopped{how};
}

}  // namespace muster::check
