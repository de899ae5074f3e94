#include "check/detectors/faults.hpp"

#include <fmt/format.h>

#include "check/detectors/constants.hpp"
#include "check/detectors/wording.hpp"
#include "check/machine/grid.hpp"
#include "check/report/frames.hpp"

namespace muster::check {
namespace {

// People who take atomicInc's limit for a step write 1 or 2. Larger limits make real rings.
constexpr std::uint32_t largest_tiny_limit = 2;

std::pair<std::string, std::string> outside_wording(std::string_view noun, const memory_label& near) {
  const std::string_view space = space_name(near.space);
  if (near.is_freed && near.space == memory_space::local)
    return {fmt::format("{} of local memory after its function has returned", noun),
            "don't keep a pointer to a local variable"};
  if (near.is_freed)
    return {fmt::format("{} of memory that has been freed", noun),
            "free it only after the last work that uses it"};
  if (near.space == memory_space::none)
    return {
        fmt::format("{} of an address that the GPU can't reach", noun),
        "check the index, and that the pointer came from cudaMalloc, cudaMallocManaged or cudaMallocHost"};
  return {fmt::format("{} outside {} memory's bounds", noun, space),
          near.is_dynamic
              ? "check the index, and the size in bytes that the launch's third argument gives"
              : "test the index against the size, which counts bytes where the memory is allocated"};
}

std::string_view consequence_of(use how) {
  if (how == use::host) return "reaches the host";
  return how == use::branch ? "decides a branch" : "decides an address";
}

}  // namespace

finding out_of_bounds_finding(access_fault fault, std::string_view noun, const memory_label& near) {
  finding found;
  const auto say = [&](std::string message, std::string fix) {
    found.message = std::move(message);
    found.fix = std::move(fix);
  };
  switch (fault) {
    case access_fault::outside:
      std::tie(found.message, found.fix) = outside_wording(noun, near);
      break;
    case access_fault::misaligned:
      say(fmt::format("misaligned {}", noun),
          "an address must be a multiple of the access's size: check pointer casts and pitches");
      break;
    case access_fault::read_only:
      say(fmt::format("write to {} memory, which kernels can only read", space_name(near.space)),
          "use global memory");
      break;
    case access_fault::outside_surface:
      say(fmt::format("{} outside a surface", noun),
          "test the coordinates against its size; x counts bytes, not elements");
      break;
    case access_fault::bad_object:
      say("use of a texture or surface object that doesn't exist",
          "destroy it only after the last kernel that uses it");
      return found;
    case access_fault::bad_free:
      say(near.is_freed ? "memory is freed twice" : "free of memory that malloc didn't give to a kernel",
          "free each block once, by its first address");
      break;
    case access_fault::bad_call:
      say("call through a pointer that isn't to a device function",
          "take the function's address, or construct the object, in device code");
      break;
  }
  name_memory(found, near);
  return found;
}

finding uninitialised_finding(const reporter& reports, const origin& load, use how, const work* issuer) {
  finding found;
  const std::string who = thread_phrase(load.who);
  if (load.from.space == memory_space::none) {
    found.message =
        fmt::format("a value shuffled from a lane that isn't taking part {}", consequence_of(how));
    found.events.push_back(reports.event_at(
        load.place, who + " takes it from a lane that has exited or that the mask leaves out"));
    found.fix = "keep every lane in the shuffle, and give the idle ones a neutral value";
    return found;
  }
  found.message = fmt::format("a value from uninitialised {} memory {}", space_name(load.from.space),
                              consequence_of(how));
  const access_kind kind = reports.sources.site_of(load.place).step().manner.kind;
  found.events.push_back(reports.event_at(
      load.place, fmt::format("{} {} memory that nothing has written", who, verb_for(kind)), issuer));
  found.fix = load.from.space == memory_space::shared
                  ? "shared memory starts with any value: set it, then call __syncthreads(), before this"
                  : "new device memory holds any value: set it first, with cudaMemset or a kernel";
  name_memory(found, load.from);
  return found;
}

void fault_detector::accessed_badly(const bad_access& access) {
  const auto kind_of_fault = static_cast<std::uint64_t>(access.fault) << 32;
  reports_.report(
      rule::out_of_bounds, reports_.key_of(access.who.place), kind_of_fault, std::popcount(access.who.lanes),
      [&] {
        finding found = out_of_bounds_finding(
            access.fault, access.kind == access_kind::read ? "read" : "write", access.near);
        const std::string action =
            access.bytes == 0 ? "does it here"
                              : fmt::format("{} {}", verb_for(access.kind), counted(access.bytes, "byte"));
        found.events.push_back(reports_.event_at(
            access.who.place, fmt::format("{} {}", threads_phrase(config_, access.who, 1), action)));
        found.kernel = kernel_name(config_);
        return found;
      });
}

void fault_detector::used_uninitialised(const threads& who, use how, origin_id from) {
  if (how == use::host && (from & maybe_padding) != 0) return;
  const origin& load = machine_.origins[from & ~maybe_padding];
  // CUB's idle threads work on whatever is in its own shared memory, and then drop their results.
  const bool is_idle_work =
      load.from.space != memory_space::global && reports_.sources.at(load.place).is_in_algorithm;
  if (is_idle_work && how != use::host) return;
  reports_.report(rule::uninitialized_read, reports_.key_of(load.place), reports_.key_of(who.place), 1, [&] {
    finding found = uninitialised_finding(reports_, load, how);
    found.events.push_back(reports_.event_at(
        who.place, fmt::format("it {} here, in {}", consequence_of(how), threads_phrase(config_, who, 1))));
    found.kernel = kernel_name(config_);
    return found;
  });
}

void fault_detector::incremented(const memory_access& access, const row& limits) {
  const auto limit = static_cast<std::uint32_t>(limits[first_lane(access.who.lanes)]);
  if (limit > largest_tiny_limit) return;
  const site_id place = access.who.place;
  if (!has_constant_limit_.contains(place))
    has_constant_limit_[place] = has_constant_last_operand(reports_.sources.site_of(place));
  if (!has_constant_limit_[place]) return;
  each_lane(access.who.lanes, [&](int lane) {
    // A ticket counter is meant to wrap, once, as the last ticket goes.
    const std::uint32_t block = access.owner == nullptr ? access.who.block.number : 0;
    if (++increments_[{access.owner, block, access.offsets[lane]}] <= limit + 1) return;
    reports_.report(rule::wrapping_counter, reports_.key_of(place), 0, 1, [&] {
      finding found;
      found.message = fmt::format("atomicInc wraps to 0 after {}, so this counter never passes that", limit);
      threads who = access.who;
      who.lanes = lane_bit(lane);
      found.events.push_back(
          reports_.event_at(place, threads_phrase(config_, who, 1) + " counts again after it has wrapped"));
      found.kernel = kernel_name(config_);
      found.fix = "the second argument is the value to wrap at, not the step: use atomicAdd to count";
      name_memory(found, label_in(config_, access.owner, access.offsets[lane]));
      return found;
    });
  });
}

void fault_detector::stopped(const threads& who, progress how, const std::string& reason) {
  const std::string kernel = bare_name(kernel_name(config_));
  if (how == progress::unsupported)
    reports_.log().not_checked(reports_.event_at(
        who.place, fmt::format("kernel `{}` uses {}, which muster-check doesn't support", kernel, reason)));
  else
    reports_.log().program_failed(reports_.event_at(
        who.place,
        fmt::format("kernel `{}` stopped in {}: {}", kernel, threads_phrase(config_, who, 1), reason)));
}

}  // namespace muster::check
