#include "check/detectors/race_reports.hpp"

#include <fmt/format.h>

#include "check/detectors/wording.hpp"
#include "check/machine/grid.hpp"
#include "check/report/frames.hpp"

namespace muster::check {
namespace {

using enum record_kind;

constexpr const char* stream_fix =
    "put both in one stream, or record an event after the first and have the second's stream wait for it";

bool is_atomic(const record& access) { return access.kind() >= device_read; }

bool is_read(const record& access) {
  const record_kind kind = access.kind();
  return kind == record_kind::read || kind == volatile_read || kind == device_read || kind == block_read;
}

std::string action_of(const reporter& reports, const record& access) {
  const operation& step = reports.sources.site_of(access.place()).step();
  const std::string size = step.bytes() == 0 ? "it" : counted(step.bytes(), "byte");
  std::string plain = fmt::format("{} {}", is_read(access) ? "reads" : "writes", size);
  switch (access.kind()) {
    case in_flight:
      return "starts an asynchronous copy";
    case volatile_update:
      return plain + " through volatile, having just read them";
    case volatile_read:
    case volatile_write:
      return plain + " through volatile";
    case record_kind::read:
    case record_kind::write:
      return plain;
    default:
      return fmt::format(
          "{}{}",
          step.manner.kind == access_kind::update ? "atomically updates " + size : "atomically " + plain,
          access.kind() >= block_read ? ", with its block as the scope" : "");
  }
}

event launch_event(const past_launch& kernel) {
  return {fmt::format("`{}` is launched in {}", bare_name(kernel_name(kernel.config)), kernel.place.stream),
          host_frames(kernel.place.issued_at)};
}

enum class apart { lanes, warps, blocks, kernels };

apart how_far_apart(const history& past, const record& a, const record& b) {
  if (a.block != b.block) return past.launch_of(a.block).has_block(b.block) ? apart::blocks : apart::kernels;
  return a.thread() / warp_size == b.thread() / warp_size ? apart::lanes : apart::warps;
}

std::string_view parties(apart distance) {
  constexpr std::array names{"two lanes of a warp", "two warps of a block", "two blocks", "two kernels"};
  return names[static_cast<int>(distance)];
}

std::string ordering_fix(apart distance) {
  if (distance == apart::lanes) return "put __syncwarp() between them, as lanes don't run in step";
  if (distance == apart::warps) return "put __syncthreads() between them, where every thread reaches it";
  return "use a second kernel or buffer, or an atomic flag with __threadfence() on both sides";
}

std::string race_fix(const finding& found, const record& earlier, const record& later, apart distance) {
  if (earlier.kind() == in_flight)
    return "wait for the copy first, and then sync if other threads use the memory";
  if (is_atomic(earlier) && is_atomic(later))
    return "give both atomics the device's scope: drop `_block`, or use cuda::thread_scope_device";
  const record& plain = is_atomic(earlier) ? later : earlier;
  if ((is_atomic(earlier) || is_atomic(later)) && is_read(plain))
    return "if any recent value will do, load it through cuda::atomic_ref; or else " + ordering_fix(distance);
  if (is_atomic(earlier) || is_atomic(later)) return "make both atomic, or " + ordering_fix(distance);
  const frame& first = user_frame(found.events[0]);
  const frame& second = user_frame(found.events[1]);
  const bool is_one_line = first.line != 0 && first.line == second.line && first.file == second.file;
  if (earlier.kind() == volatile_update || later.kind() == volatile_update)
    return "volatile doesn't make a read and a write one step: use an atomic, such as atomicAdd";
  if (is_read(earlier) == is_read(later))
    return "give each thread its own place; or, if they take turns, " + ordering_fix(distance);
  if (is_one_line)
    return "use an atomic, such as atomicAdd; or, if it reads a neighbour, " + ordering_fix(distance);
  return ordering_fix(distance);
}

std::string party_of(const transfer& done) { return done.is_hosts ? "the host" : done.place.call; }

const char* fix_for(const transfer& done) {
  return done.is_hosts
             ? "the call returned before its work was done: wait for it, as with cudaStreamSynchronize"
             : stream_fix;
}

event event_of(const transfer& done) {
  if (done.is_hosts)
    return {done.kind == transfer_kind::read ? "the host reads it" : "the host writes it",
            host_frames(done.place.issued_at)};
  if (done.kind == transfer_kind::allocation) return transfer_event(done.place, "allocates it");
  if (done.kind == transfer_kind::release) return transfer_event(done.place, "frees it");
  return transfer_event(done.place,
                        fmt::format("{} {}", done.kind == transfer_kind::read ? "reads" : "writes",
                                    counted(done.bytes.rows * done.bytes.row_bytes, "byte")));
}

}  // namespace

event record_event(const reporter& reports, const history& past, const record& access) {
  const past_launch& kernel = past.launch_of(access.block);
  const thread_name name = name_of(kernel.config, access.block - kernel.first_block, access.thread());
  return reports.event_at(
      access.place(), fmt::format("{} {}", thread_phrase(name), action_of(reports, access)), &kernel.place);
}

finding conflict_finding(const reporter& reports, const history& past, rule broken, const record& earlier,
                         const record& later, const memory_label& memory) {
  const apart distance = how_far_apart(past, earlier, later);
  const std::string_view space = space_name(memory.space);
  const past_launch& kernel = past.launch_of(later.block);
  finding found;
  found.events = {record_event(reports, past, later), record_event(reports, past, earlier)};
  found.kernel = kernel_name(kernel.config);
  if (broken == rule::same_value_write) {
    found.message = fmt::format("{} write the same value to {} memory with nothing to order them",
                                parties(distance), space);
    found.fix = "this works while the values are equal; let one thread write it, or use an atomic store";
  } else if (broken == rule::volatile_sync) {
    found.message =
        fmt::format("{} share {} memory through volatile, which orders nothing", parties(distance), space);
    found.fix =
        distance <= apart::warps
            ? "put __syncthreads() between the steps; within one warp, __syncwarp() or a shuffle will do"
            : "give a flag release and acquire with cuda::atomic_ref, or __threadfence() after writing the "
              "data";
  } else {
    found.message =
        earlier.kind() == in_flight
            ? fmt::format("{} memory is used while an asynchronous copy still has it", space)
            : fmt::format("{} {} the same {} memory with nothing to order them", parties(distance),
                          is_read(earlier) || is_read(later) ? "read and write" : "write", space);
    found.fix = race_fix(found, earlier, later, distance);
  }
  if (distance == apart::kernels) {
    const past_launch& other = past.launch_of(earlier.block);
    found.notes = {launch_event(kernel), launch_event(other)};
    found.fix = is_over(other.place, kernel.place.after)
                    ? "this kernel may start early: call cudaGridDependencySynchronize() before it touches "
                      "the last one's data"
                    : stream_fix;
  }
  name_memory(found, memory);
  return found;
}

void report_transfer_race(reporter& reports, const history& past, const record& access, const transfer& other,
                          const allocation& owner, std::uint64_t offset) {
  reports.report(rule::race, reports.key_of(access.place()), reporter::key_of(other.place.issued_at), 1, [&] {
    const past_launch& kernel = past.launch_of(access.block);
    finding found;
    found.message =
        fmt::format("a kernel and {} use the same memory with nothing to order them", party_of(other));
    found.events = {record_event(reports, past, access), event_of(other)};
    found.kernel = kernel_name(kernel.config);
    found.notes = {launch_event(kernel)};
    found.fix = fix_for(other);
    name_memory(found, label_of(owner, offset));
    return found;
  });
}

void report_transfer_race(reporter& reports, const transfer& earlier, const transfer& later,
                          const allocation& owner, std::uint64_t offset) {
  reports.report(
      rule::race, reporter::key_of(earlier.place.issued_at), reporter::key_of(later.place.issued_at), 1, [&] {
        finding found;
        found.message = fmt::format("{} and {} use the same memory with nothing to order them",
                                    party_of(earlier), party_of(later));
        found.events = {event_of(later), event_of(earlier)};
        found.fix = fix_for(later);
        if (earlier.place.chain == later.place.chain && earlier.place.step == later.place.step) {
          found.message = fmt::format("the source and destination of {} overlap", later.place.call);
          found.fix = "copy through a second buffer";
        }
        name_memory(found, label_of(owner, offset));
        return found;
      });
}

}  // namespace muster::check
