#include "check/detectors/ordering.hpp"

#include <algorithm>
#include <utility>

namespace muster::check {
namespace {

// A clock can know a thread, all of a warp or all of a block. Keys below 2³² are streams' chains.
constexpr int first_warp_key = most_warps * warp_size;
constexpr int whole_block_key = first_warp_key + most_warps;

std::uint64_t key_in(std::uint32_t block, int member) {
  return std::uint64_t{block} << 32 | static_cast<unsigned>(member);
}

bool covers(const vector_clock& clock, const record& earlier) {
  return std::ranges::any_of(
      std::array{whole_block_key, earlier.thread(), first_warp_key + earlier.thread() / warp_size},
      [&](int member) { return earlier.time() < clock.at(key_in(earlier.block, member)); });
}

}  // namespace

void knowledge::join(const knowledge& other) {
  acquired.join(other.acquired);
  seen_in_block.join(other.seen_in_block);
  seen_in_device.join(other.seen_in_device);
  seen_informally.join(other.seen_informally);
  released_to_block.join(other.released_to_block);
  released_to_device.join(other.released_to_device);
}

block_order::block_order(const history& past, const past_launch& own, std::uint32_t first_unordered_block)
    : past_(past),
      own_(own),
      blocks_(volume(own.config.grid)),
      first_unordered_block_(first_unordered_block),
      warps_(warps_per_block(own.config)) {}

void block_order::start(std::uint32_t block_number) {
  serial_ = own_.first_block + block_number;
  now_ = barrier_time_ = 0;
  if (has_clocks_) {
    common_ = {};
    arrivals_ = {};
    released_.clear();
  }
  has_clocks_ = knows_block_by_clocks_ = false;
  for (std::uint64_t left = volume(own_.config.block); warp_order& warp : warps_) {
    warp = {};
    warp.alive = low_bits(left);
    left -= warp_size;
  }
}

const knowledge* block_order::own_knowledge(int thread) const {
  const warp_order& warp = warps_[thread / warp_size];
  return warp.lanes == nullptr ? nullptr : &(*warp.lanes)[thread % warp_size];
}

knowledge& block_order::knowledge_of(int thread) {
  warp_order& warp = warps_[thread / warp_size];
  if (warp.lanes == nullptr) warp.lanes = std::make_unique<per_lane<knowledge>>();
  has_clocks_ = true;
  return (*warp.lanes)[thread % warp_size];
}

template <class Test>
bool block_order::any_clock(int thread, bool is_uncached, Test test) const {
  const auto passes = [&](const vector_clock& clock) { return !clock.empty() && test(clock); };
  return has_clocks_ &&
         std::ranges::any_of(std::array{&common_, own_knowledge(thread)}, [&](const knowledge* known) {
           return known != nullptr &&
                  (passes(known->acquired) || (is_uncached && passes(known->seen_informally)));
         });
}

bool block_order::knows(int thread, record earlier, bool is_uncached) const {
  const warp_order& warp = warps_[thread / warp_size];
  const bool is_own_warp = earlier.block == serial_ && earlier.thread() / warp_size == thread / warp_size;
  if (is_own_warp && warp.lane_times != nullptr &&
      earlier.time() < (*warp.lane_times)[thread % warp_size][earlier.thread() % warp_size])
    return true;
  if (!own_.has_block(earlier.block) && knows(thread, past_.launch_of(earlier.block).place)) return true;
  return any_clock(thread, is_uncached, [&](const vector_clock& clock) { return covers(clock, earlier); });
}

bool block_order::knows(int thread, const work& earlier) const {
  const bool has_waited = has_lane(warps_[thread / warp_size].has_waited, thread % warp_size);
  return is_over(earlier, has_waited ? own_.place.after : own_.started_after()) ||
         any_clock(thread, false, [&](const vector_clock& clock) { return is_over(earlier, clock); });
}

std::uint32_t block_order::acquired_at(int thread, std::uint64_t key) const {
  const knowledge* own = own_knowledge(thread);
  return std::max(common_.acquired.at(key), own == nullptr ? 0 : own->acquired.at(key));
}

vector_clock block_order::past_of_warp(int warp) const {
  vector_clock past = common_.acquired;
  past.join(own_.started_after());
  past.raise(key_in(serial_, whole_block_key), barrier_time_);
  if (warps_[warp].sync_time > barrier_time_)
    past.raise(key_in(serial_, first_warp_key + warp), warps_[warp].sync_time);
  return past;
}

// It holds until the next tick, which must come before the thread's next access.
vector_clock block_order::past_of_thread(int thread, vector_clock of_warp) const {
  const warp_order& warp = warps_[thread / warp_size];
  const int lane = thread % warp_size;
  if (const knowledge* own = own_knowledge(thread)) of_warp.join(own->acquired);
  if (has_lane(warp.has_waited, lane)) of_warp.join(own_.place.after);
  for (int other = 0; other < warp_size && warp.lane_times != nullptr; ++other) {
    const std::uint32_t time = (*warp.lane_times)[lane][other];
    if (time > std::max(warp.sync_time, barrier_time_))
      of_warp.raise(key_in(serial_, thread - lane + other), time);
  }
  of_warp.raise(key_in(serial_, thread), now_ + 1);
  return of_warp;
}

void block_order::fence(const threads& who, const memory_manner& manner) {
  const bool reaches_device = manner.reach == scope::device;
  const vector_clock of_warp = past_of_warp(who.warp);
  each_lane(who.lanes, [&](int lane) {
    const int thread = who.warp * warp_size + lane;
    knowledge& own = knowledge_of(thread);
    for (const knowledge* known : {&common_, &own}) {
      if (manner.acquires) own.acquired.join(known->seen_in_block);
      if (manner.acquires && reaches_device) own.acquired.join(known->seen_in_device);
    }
    if (!manner.releases) return;
    own.released_to_block = past_of_thread(thread, of_warp);
    if (reaches_device) own.released_to_device = own.released_to_block;
  });
  tick();
}

void block_order::sync_warp(const threads& who) {
  warp_order& warp = warps_[who.warp];
  tick();
  if ((warp.has_waited & who.lanes) != 0) warp.has_waited |= who.lanes;
  if ((warp.alive & ~who.lanes) == 0) {
    warp.sync_time = now_;
  } else {
    if (warp.lane_times == nullptr) warp.lane_times = std::make_unique<per_lane<per_lane<std::uint32_t>>>();
    per_lane<std::uint32_t> latest{};
    each_lane(who.lanes, [&](int lane) {
      std::ranges::transform(latest, (*warp.lane_times)[lane], latest.begin(), std::ranges::max);
      latest[lane] = now_;
    });
    each_lane(who.lanes, [&](int lane) { (*warp.lane_times)[lane] = latest; });
  }
  if (warp.lanes == nullptr) return;
  knowledge pool;
  each_lane(who.lanes, [&](int lane) { pool.join((*warp.lanes)[lane]); });
  each_lane(who.lanes, [&](int lane) { (*warp.lanes)[lane] = pool; });
}

void block_order::contribute(const threads& who, knowledge& pool) {
  const warp_order& warp = warps_[who.warp];
  has_clocks_ = true;
  if (warp.lanes != nullptr) each_lane(who.lanes, [&](int lane) { pool.join((*warp.lanes)[lane]); });
  if ((warp.has_waited & who.lanes) != 0) pool.acquired.join(own_.place.after);
  if ((warp.alive & ~who.lanes) == 0)
    pool.acquired.raise(key_in(serial_, first_warp_key + who.warp), now_ + 1);
  else
    each_lane(who.lanes, [&](int lane) {
      pool.acquired.join(past_of_thread(who.warp * warp_size + lane, past_of_warp(who.warp)));
    });
}

void block_order::arrive(const threads& who, int barrier) {
  contribute(who, arrivals_[barrier]);
  tick();
}

// What threads had seen or fenced passes through a barrier too. PTX promises less, but it is how GPUs work,
// and much correct code has one thread set a flag after all have fenced.
void block_order::pass(const barrier_pass& barrier) {
  if (!barrier.is_whole_block) {
    knows_block_by_clocks_ = true;
    knowledge pool = std::exchange(arrivals_[barrier.barrier], {});
    for (const threads& who : barrier.waiters) contribute(who, pool);
    for (const threads& who : barrier.waiters)
      each_lane(who.lanes, [&](int lane) { knowledge_of(who.warp * warp_size + lane) = pool; });
    tick();
    return;
  }
  tick();
  barrier_time_ = now_;
  knows_block_by_clocks_ = false;
  const bool has_waited =
      std::ranges::any_of(warps_, [](const warp_order& warp) { return warp.has_waited != 0; });
  if (has_clocks_) common_.join(std::exchange(arrivals_[barrier.barrier], {}));
  for (warp_order& warp : warps_) {
    if (has_waited) warp.has_waited = all_lanes;
    if (warp.lanes == nullptr) continue;
    for (const knowledge& own : *warp.lanes) common_.join(own);
    warp.lanes.reset();
  }
}

bool block_order::acquire(int thread, const strong_cell& cell, const memory_manner& manner) {
  const auto near = released_.empty() ? released_.end() : released_.find(cell.key);
  const bool has_near = near != released_.end() && near->second.version >= cell.first_version;
  const bool has_far = !cell.released.empty() && manner.reach == scope::device;
  if (!has_near && !has_far) return false;
  knowledge& own = knowledge_of(thread);
  if (has_near) (manner.acquires ? own.acquired : own.seen_in_block).join(near->second.clock);
  if (has_far) (manner.acquires ? own.acquired : own.seen_in_device).join(cell.released);
  if (has_near && !manner.names_order) own.seen_informally.join(near->second.clock);
  if (has_far && !manner.names_order) own.seen_informally.join(cell.released);
  knows_block_by_clocks_ =
      knows_block_by_clocks_ || !released_.empty();  // or else it has told nobody of itself
  return true;
}

void block_order::release(int thread, strong_cell& cell, const memory_manner& manner) {
  const auto publish = [&](const vector_clock& to_block, const vector_clock& to_device) {
    if (to_block.empty()) return;
    block_release& near = released_[cell.key];
    if (near.version < cell.first_version) near.clock = {};
    near.clock.join(to_block);
    near.version = cell.version;
    if (manner.reach == scope::device) cell.released.join(to_device);
  };
  if (manner.releases) {
    has_clocks_ = true;
    const vector_clock past = past_of_thread(thread, past_of_warp(thread / warp_size));
    publish(past, past);
    tick();
  }
  if (!has_clocks_) return;
  for (const knowledge* known : {static_cast<const knowledge*>(&common_), own_knowledge(thread)})
    if (known != nullptr) publish(known->released_to_block, known->released_to_device);
}

}  // namespace muster::check
