#pragma once

namespace muster::check::runtime {

// Sends faults on watched pages to the checker, and any others to the handler that was there before, after
// explaining those on device memory.
void catch_host_faults();

}  // namespace muster::check::runtime
