#include "check/detectors/checker.hpp"

#include <algorithm>
#include <ctime>
#include <new>

#include "check/detectors/barriers.hpp"
#include "check/detectors/deadlocks.hpp"
#include "check/detectors/faults.hpp"
#include "check/detectors/footprint.hpp"
#include "check/detectors/transfers.hpp"

namespace muster::check {

struct checker::parts {
  parts(const settings& chosen, journal& log) : schedule(chosen.schedule), reports(machine, log) {
    machine.multiprocessors = chosen.multiprocessors;
  }

  std::uint64_t schedule;
  device machine;
  history past;
  reporter reports;
  host_watch watch;
  transfer_engine transfers{machine, past, reports, watch};
};

namespace {

// The processor's time, which other programs on the machine don't add to.
double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + static_cast<double>(now.tv_nsec) * 1e-9;
}

class watched_kernel final : public running_kernel {
 public:
  watched_kernel(checker::parts& whole, const past_launch& own)
      : whole_(whole),
        own_(own),
        races_(whole.past, own, whole.reports),
        barriers_(own.config, whole.reports),
        faults_(whole.machine, own.config, whole.reports),
        grid_(whole.machine, own.config, {&races_, &barriers_, &faults_, &footprint_}, whole.schedule) {
    whole_.reports.log().kernel_started();
  }

  progress advance() override {
    const double start = thread_seconds();
    whole_.reports.running = &own_.place;
    const progress now = advance_within_limits();
    whole_.reports.running = nullptr;
    busy_seconds_ += thread_seconds() - start;
    if (now != progress::running && now != progress::stalled) end();
    return now;
  }

  void report_deadlock() override {
    report_stall(whole_.reports, whole_.past, own_, grid_, races_);
    end();
  }

  void report_time_limit() override {
    report_unfinished(whole_.reports, own_, grid_);
    end();
  }

  [[nodiscard]] bool polls_host_memory() const override {
    return std::ranges::any_of(grid_.waiters(), [](const waiter& each) {
      return each.polled_owner != nullptr && each.polled_owner->host_can_touch();
    });
  }

 private:
  progress advance_within_limits() {
    try {
      return grid_.advance();
    } catch (const out_of_time_stamps&) {
      whole_.reports.log().not_checked(
          {"a block synchronised more than 268 million times; use a smaller input", {}});
    } catch (const std::bad_alloc&) {
      whole_.reports.log().not_checked({"this machine ran out of memory; use a smaller input", {}});
    }
    return progress::unsupported;
  }

  void end() {
    whole_.reports.write_counts();
    whole_.reports.log().kernel_ended(grid_.thread_instructions(), busy_seconds_);
    whole_.past.end_launch();
    footprint_.hand_over(own_.place, whole_.machine.global, whole_.watch);
  }

  checker::parts& whole_;
  const past_launch& own_;
  race_detector races_;
  barrier_detector barriers_;
  fault_detector faults_;
  host_footprint footprint_;
  mutable grid grid_;  // listing its waiters numbers their sites
  double busy_seconds_ = 0;
};

// A launch that is past a limit.
class refused_kernel final : public running_kernel {
 public:
  progress advance() override { return progress::unsupported; }
  void report_deadlock() override {}
  void report_time_limit() override {}
  [[nodiscard]] bool polls_host_memory() const override { return false; }
};

}  // namespace

checker::checker(const settings& chosen, journal& log) : parts_(std::make_unique<parts>(chosen, log)) {}
checker::~checker() = default;

memory& checker::global_memory() { return parts_->machine.global; }
std::map<std::uint64_t, image>& checker::images() { return parts_->machine.images; }

std::unique_ptr<running_kernel> checker::start(const work& place, launch config) {
  if (const past_launch* own = parts_->past.begin_launch(place, std::move(config)))
    return std::make_unique<watched_kernel>(*parts_, *own);
  parts_->reports.log().not_checked(
      {"more than 2 billion blocks were launched between two waits; use a smaller input", {}});
  return std::make_unique<refused_kernel>();
}

bool checker::check_bounds(const work& place, const region& bytes, bool writes) {
  return parts_->transfers.check_bounds(place, bytes, writes);
}

void checker::copy(const work& place, const region& to, const region& from) {
  parts_->transfers.copy(place, to, from);
}

void checker::fill(const work& place, const region& to, std::uint32_t value, int value_bytes) {
  parts_->transfers.fill(place, to, value, value_bytes);
}

void checker::allocated_in_stream(const work& place, allocation& made) {
  parts_->transfers.note(place, made, {.row_bytes = made.size()}, transfer_kind::allocation);
}

void checker::release(const work& place, allocation& freed) {
  parts_->transfers.note(place, freed, {.row_bytes = freed.size()}, transfer_kind::release);
  parts_->past.drop(freed);
  parts_->watch.drop(freed);
  parts_->machine.global.release(freed, place.issued_at);
}

bool checker::has_host_to_watch() const { return !parts_->watch.empty(); }
void checker::watch_host(const vector_clock& host) { parts_->watch.impose(host); }
void checker::stop_watching_host() { parts_->watch.lift(); }

bool checker::host_touched(const work& place, std::uint64_t address, bool writes) {
  const allocation* owner = parts_->machine.global.nearest(address);
  if (owner == nullptr || !owner->host_can_touch() || owner->contents.is_borrowed() ||
      address - owner->address >= owner->size() + lazy_bytes::mapped_size)
    return false;
  host_watch::lift_page(address);
  if (owner->is_freed || !owner->holds(address, 1)) return true;
  const transfer_kind kind = writes ? transfer_kind::write : transfer_kind::read;
  parts_->transfers.compare({place, {.address = address - owner->address, .row_bytes = 1}, kind, true},
                            *owner);
  return true;
}

void checker::forget(const vector_clock& over) { parts_->past.forget(over); }

}  // namespace muster::check
