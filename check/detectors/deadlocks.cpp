#include "check/detectors/deadlocks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "check/detectors/race_reports.hpp"
#include "check/detectors/wording.hpp"
#include "check/report/frames.hpp"

namespace muster::check {
namespace {

using cause = waiter::cause;

constexpr std::size_t most_places = 4;

// All that wait at one place.
struct crowd {
  waiter first;
  std::uint64_t count = 0;
};

// Loops come first, since those at barriers are usually waiting for them.
std::vector<crowd> crowds_of(reporter& reports, const std::vector<waiter>& waiters) {
  std::map<std::tuple<int, std::uint64_t>, crowd> by_place;
  for (const waiter& each : waiters) {
    const int rank =
        each.is_polling ? 0 : (each.why == cause::barrier ? 2 : 1);  // NOLINT(*-nested-conditional-operator)
    by_place.try_emplace({rank, reports.key_of(each.who.place)}, crowd{each}).first->second.count +=
        std::popcount(each.who.lanes);
  }
  std::vector<crowd> crowds;
  for (const auto& [key, gathered] : by_place)
    if (crowds.size() < most_places) crowds.push_back(gathered);
  return crowds;
}

std::string doing(const waiter& stuck) {
  if (stuck.why == cause::barrier) return "waits at this barrier for the rest of its block";
  if (stuck.why == cause::warp_partners)
    return fmt::format("waits here for every lane in the mask {:#010x} to come with that mask",
                       stuck.partners);
  return stuck.is_polling ? fmt::format("waits in a loop for this to change from {}", stuck.polled_value)
                          : "goes round this loop, in which nothing changes";
}

std::string fix_for(const waiter& stuck, bool has_holder, std::uint64_t blocks_not_started) {
  if (stuck.why == cause::barrier)
    return "every thread that a barrier counts must reach it: check its number and its count of threads";
  if (stuck.why == cause::warp_partners)
    return "give a mask of just the lanes that come here, or take the call out of the condition";
  if (!stuck.is_polling)
    return "if it waits for another thread, read the flag with an atomic: the compiler may read a plain "
           "variable only once";
  if (blocks_not_started != 0)
    return "if blocks wait for later ones, launch no more than fit at once, or use two kernels; if this is a "
           "lock, release it on every path";
  return has_holder ? "release a lock on every path, take locks in one order, and hold none at a barrier; "
                      "check that a count can reach its goal"
                    : "make sure that some thread sets it before waiting itself";
}

bool is_waiting(const std::vector<waiter>& waiters, const past_launch& kernel, const record& holder) {
  return std::ranges::any_of(waiters, [&](const waiter& each) {
    return kernel.first_block + each.who.block.number == holder.block &&
           each.who.warp == holder.thread() / warp_size &&
           has_lane(each.who.lanes, holder.thread() % warp_size);
  });
}

}  // namespace

void report_stall(reporter& reports, const history& past, const past_launch& kernel, grid& stalled,
                  race_detector& races) {
  const launch& config = kernel.config;
  const std::vector<waiter> waiters = stalled.waiters();
  const std::vector<crowd> crowds = crowds_of(reports, waiters);
  const waiter& first = crowds.front().first;
  reports.report(rule::deadlock, reports.key_of(first.who.place), 0, 1, [&] {
    finding found;
    found.message = "no thread can advance";
    found.kernel = kernel_name(config);
    for (const crowd& gathered : crowds)
      found.events.push_back(
          reports.event_at(gathered.first.who.place,
                           fmt::format("{} {}", threads_phrase(config, gathered.first.who, gathered.count),
                                       doing(gathered.first))));
    const std::optional<record> holder = first.is_polling ? races.last_change(first) : std::nullopt;
    if (holder) {
      event& change = found.notes.emplace_back(record_event(reports, past, *holder));
      change.what = fmt::format("it last changed when {}; that thread {}", change.what,
                                is_waiting(waiters, kernel, *holder) ? "is waiting too" : "has exited");
    }
    if (stalled.blocks_not_started() != 0)
      found.notes.push_back(
          {fmt::format("{} can't start until others end, since the GPU holds {} of them at once",
                       counted(stalled.blocks_not_started(), "block"), config.most_resident_blocks),
           {}});
    if (first.is_polling) name_memory(found, label_in(config, first.polled_owner, first.polled_offset));
    found.fix = fix_for(first, holder.has_value(), stalled.blocks_not_started());
    return found;
  });
}

void report_unfinished(reporter& reports, const past_launch& kernel, grid& unfinished) {
  const std::vector<crowd> crowds = crowds_of(reports, unfinished.waiters());
  const std::string what = fmt::format(
      "time ran out in kernel `{}`, with {} of its {} not started; use a smaller input, or raise "
      "--time-limit",
      bare_name(kernel_name(kernel.config)), unfinished.blocks_not_started(),
      counted(volume(kernel.config.grid), "block"));
  reports.log().not_checked(reports.event_at(crowds.empty() ? 0 : crowds.front().first.who.place, what));
}

}  // namespace muster::check
