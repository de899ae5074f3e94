#pragma once

// The simulated device with its detectors attached: all that the runtime needs. It does the work it is given
// at once, and judges races by each operation's `work`, not by when it ran. One thread may use it at a time.

#include <cstdint>
#include <map>
#include <memory>
#include <string>

#include "check/detectors/work.hpp"
#include "check/machine/image.hpp"
#include "check/machine/launch.hpp"
#include "check/report/journal.hpp"
#include "check/report/settings.hpp"

namespace muster::check {

class running_kernel {
 public:
  virtual ~running_kernel() = default;

  // Runs for some milliseconds at most. Several kernels may be advanced in turn.
  virtual progress advance() = 0;

  // These end it: a stalled kernel that nobody can help, and one that has run out of time.
  virtual void report_deadlock() = 0;
  virtual void report_time_limit() = 0;

  // Whether a stalled kernel is reading memory that the host could still change.
  [[nodiscard]] virtual bool polls_host_memory() const = 0;
};

class checker {
 public:
  checker(const settings& chosen, journal& log);
  checker(const checker&) = delete;
  checker& operator=(const checker&) = delete;
  ~checker();

  [[nodiscard]] memory& global_memory();
  [[nodiscard]] std::map<std::uint64_t, image>& images();  // by the handle of a texture or surface object

  // A kernel's printf and assert go straight to the C library's stdout and stderr.
  [[nodiscard]] std::unique_ptr<running_kernel> start(const work& place, launch config);

  // For when a copy or a fill is issued. If the region starts in or near an allocation and doesn't lie within
  // a live one, reports that and returns false.
  [[nodiscard]] bool check_bounds(const work& place, const region& bytes, bool writes);

  // Both regions have the same rows and row_bytes. These check the bounds again, and do nothing if they fail.
  void copy(const work& place, const region& to, const region& from);
  void fill(const work& place, const region& to, std::uint32_t value, int value_bytes);

  // For cudaMallocAsync: work that doesn't come after `place` races with the allocation itself.
  void allocated_in_stream(const work& place, allocation& made);

  // Frees an allocation. Work on it that doesn't come before `place` races with this.
  void release(const work& place, allocation& freed);

  // While the host is watched, it gets SIGSEGV if it touches pinned or managed memory that is in use by work
  // that it hasn't waited for. The watch must stop before anything else here is called, except
  // `host_touched`, which checks that access and lets it through. That returns false if the address is no
  // concern of the checker's.
  [[nodiscard]] bool has_host_to_watch() const;
  void watch_host(const vector_clock& host);
  void stop_watching_host();
  bool host_touched(const work& place, std::uint64_t address, bool writes);

  // Everything in `over` comes before all work that is yet to be given, so its records can go.
  void forget(const vector_clock& over);

  struct parts;

 private:
  std::unique_ptr<parts> parts_;
};

}  // namespace muster::check
