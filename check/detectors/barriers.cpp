#include "check/detectors/barriers.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/detectors/wording.hpp"

namespace muster::check {
namespace {

bool can_reach(const function_code& code, std::uint32_t from, std::uint32_t to) {
  std::vector<bool> is_seen(code.operations.size());
  for (std::vector<std::uint32_t> starts{from + 1}; !starts.empty();) {
    std::uint32_t index = starts.back();
    for (starts.pop_back(); !is_seen[index]; ++index) {
      is_seen[index] = true;
      const operation& step = code.operations[index];
      if (step.does == action::branch) starts.push_back(step.target);
      if (step.ends_flow()) break;
    }
  }
  return is_seen[to];
}

// In the innermost call that they share.
bool can_reach(site from, site to) {
  while (from.path != to.path) {
    site& deeper = from.path->depth > to.path->depth ? from : to;
    deeper = deeper.caller();
  }
  return can_reach(*from.path->function, from.index, to.index);
}

bool is_on_a_later_line(const std::vector<frame>& later, const std::vector<frame>& earlier) {
  auto a = later.rbegin();
  for (auto b = earlier.rbegin(); a != later.rend() && b != earlier.rend(); ++a, ++b)
    if (a->line != b->line) return a->line > b->line;
  return false;
}

}  // namespace

void barrier_detector::block_started(block_id block) {
  if (block.seat >= seats_.size()) seats_.resize(block.seat + 1);
  block_history& history = seats_[block.seat];
  history.passes = 0;
  history.first_pass.clear();
  history.departures.clear();
  history.last_accesses.assign(warps_per_block(config_), {});
}

void barrier_detector::accessed(const memory_access& access) {
  // The optimiser may merge an early return's last store with one after the barrier.
  const bool is_debug = config_.entry->code->functions.front().module->is_debug;
  if (!is_debug && access.owner != nullptr && access.manner.kind != access_kind::read) return;
  per_lane<site_id>& last = seats_[access.who.block.seat].last_accesses[access.who.warp];
  const site_id place = access.who.place;
  for_lanes(access.who.lanes, [&](int lane) { last[lane] = place; });
}

void barrier_detector::exited(const threads& who) {
  block_history& history = seats_[who.block.seat];
  history.departures.push_back({who, history.passes, history.last_accesses[who.warp][first_lane(who.lanes)]});
}

void barrier_detector::barrier_passed(const barrier_pass& pass) {
  if (pass.waiters.empty()) return;
  block_history& history = seats_[pass.block.seat];
  const std::size_t number =
      barrier_numbers_.try_emplace(reports_.key_of(pass.waiters[0].place), barrier_numbers_.size())
          .first->second;
  history.first_pass.resize(barrier_numbers_.size());
  ++history.passes;
  if (history.first_pass[number] == 0) history.first_pass[number] = history.passes;

  check_agreement(pass);
  if (!pass.misses_exited) return;
  for (const departure& gone : history.departures) check_departure(pass, gone, history.first_pass[number]);
}

// Only an aligned barrier must be the same one for every thread.
void barrier_detector::check_agreement(const barrier_pass& pass) {
  const threads* first = nullptr;
  for (const threads& other : pass.waiters) {
    if (!reports_.sources.site_of(other.place).step().is_aligned) continue;
    if (first == nullptr) first = &other;
    if (other.place == first->place || reports_.key_of(other.place) == reports_.key_of(first->place))
      continue;
    reports_.report(rule::barrier_divergence, reports_.key_of(first->place), reports_.key_of(other.place), 1,
                    [&] {
                      finding found;
                      found.message = "threads of one block wait at different barriers";
                      found.events = {waiting_event(pass, *first), waiting_event(pass, other)};
                      found.kernel = kernel_name(config_);
                      found.fix =
                          "take the barrier out of the condition, or give every thread the same number of "
                          "rounds of its loop";
                      return found;
                    });
    return;
  }
}

void barrier_detector::check_departure(const barrier_pass& pass, const departure& gone,
                                       std::uint64_t first_pass) {
  const threads& waiter = pass.waiters[0];
  const bool left_loop = gone.passes >= first_pass;
  const bool skipped = !left_loop && gone.last_access != 0 && comes_after(gone.last_access, waiter.place);
  const bool is_error = left_loop || skipped;
  if (!is_error && reports_.sources.at(gone.who.place).is_in_algorithm) return;
  const rule broken = is_error ? rule::barrier_divergence : rule::return_before_barrier;
  const int count = std::popcount(gone.who.lanes);
  reports_.report(broken, reports_.key_of(waiter.place), reports_.key_of(gone.who.place), count, [&] {
    finding found;
    std::string_view action = "turned away here and exited";
    found.message = "threads exit without reaching a barrier that the rest of their block waits at";
    found.fix =
        "GPUs since Volta let this pass, but CUDA doesn't promise it: guard the work, and let every thread "
        "reach the barrier";
    if (left_loop) {
      found.message = "threads leave a loop while the rest of their block waits at its barrier";
      found.fix =
          "give every thread the same number of rounds, and guard the work inside the loop, not the barrier";
    } else if (skipped) {
      found.message = "threads skip a barrier that the rest of their block waits at";
      found.fix = "take the barrier out of the condition";
      action = "went past it, last turning here";
    }
    found.events = {
        waiting_event(pass, waiter),
        reports_.event_at(gone.who.place,
                          fmt::format("{} {}", threads_phrase(config_, gone.who, count), action))};
    found.kernel = kernel_name(config_);
    return found;
  });
}

// The flow alone isn't enough, since in a loop everything comes after everything.
bool barrier_detector::comes_after(site_id later, site_id earlier) {
  const auto [entry, is_new] = known_order_.try_emplace({later, earlier});
  if (is_new) {
    const places& sources = reports_.sources;
    entry->second = can_reach(sources.site_of(earlier), sources.site_of(later)) &&
                    is_on_a_later_line(sources.frames_of(later), sources.frames_of(earlier));
  }
  return entry->second;
}

event barrier_detector::waiting_event(const barrier_pass& pass, const threads& first) const {
  int count = 0;
  for (const threads& other : pass.waiters)
    count += other.place == first.place ? std::popcount(other.lanes) : 0;
  return reports_.event_at(first.place, threads_phrase(config_, first, count) + " waits here");
}

void barrier_detector::left_out_of_own_mask(const threads& who, lane_mask named) {
  reports_.report(rule::barrier_divergence, reports_.key_of(who.place), 0, 1, [&] {
    finding found;
    found.message = "a lane runs a warp-wide instruction with a mask that leaves it out";
    found.events = {reports_.event_at(
        who.place, fmt::format("{} is lane {}, and gives the mask {:#010x}", threads_phrase(config_, who, 1),
                               first_lane(who.lanes), named))};
    found.kernel = kernel_name(config_);
    found.fix = "name exactly the lanes that take part, as __ballot_sync before the branch gives them";
    return found;
  });
}

}  // namespace muster::check
