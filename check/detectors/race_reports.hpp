#pragma once

// Puts conflicts into words.

#include "check/detectors/history.hpp"
#include "check/detectors/reporter.hpp"

namespace muster::check {

// "thread 3 of block 1 writes 4 bytes"
event record_event(const reporter& reports, const history& past, const record& access);

// For a race, a write of the same value, or synchronisation through volatile.
finding conflict_finding(const reporter& reports, const history& past, rule broken, const record& earlier,
                         const record& later, const memory_label& memory);

// The transfer may be the earlier or the later.
void report_transfer_race(reporter& reports, const history& past, const record& access, const transfer& other,
                          const allocation& owner, std::uint64_t offset);
void report_transfer_race(reporter& reports, const transfer& earlier, const transfer& later,
                          const allocation& owner, std::uint64_t offset);

}  // namespace muster::check
