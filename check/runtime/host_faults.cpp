#include "check/runtime/host_faults.hpp"

#include <ucontext.h>

#include <algorithm>
#include <csignal>

#include "check/report/frames.hpp"
#include "check/runtime/context.hpp"

namespace muster::check::runtime {
namespace {

constexpr greg_t write_fault_bit = 2;  // in x86-64's error code

struct sigaction displaced;

// From the faulting instruction outwards. It is given as a return address would be: one byte on.
host_stack stack_at_fault(const ucontext_t& state) {
  const auto instruction = static_cast<std::uint64_t>(state.uc_mcontext.gregs[REG_RIP]);
  host_stack calls = stack_here();
  calls.erase(calls.begin(), std::ranges::find(calls, pointer_to(instruction)));
  calls.resize(std::max<std::size_t>(calls.size(), 1));
  calls[0] = pointer_to(instruction + 1);
  return calls;
}

// The signal comes from a load or a store of the program's, and not at any time, so this may lock and
// allocate. Either way the instruction then runs again.
void on_fault(int number, siginfo_t* fault, void* interrupted) {
  const auto& state = *static_cast<const ucontext_t*>(interrupted);
  if (!calling_thread().is_in_call && fault->si_code == SEGV_ACCERR) {
    context& gpu = the_context();
    const std::scoped_lock lock{gpu.mutex};
    work place;
    place.after = gpu.queue.host();
    place.issued_at = stack_at_fault(state);
    const bool writes = (state.uc_mcontext.gregs[REG_ERR] & write_fault_bit) != 0;
    if (gpu.device.host_touched(place, address_of(fault->si_addr), writes)) return;
  }
  if (!calling_thread().is_in_call && fault->si_code > 0 &&
      memory::is_device_address(address_of(fault->si_addr)))
    the_context().log.program_failed(
        {"The host followed a pointer to device memory. Copy the data with cudaMemcpy, or use "
         "cudaMallocManaged.",
         host_frames(stack_at_fault(state))});
  sigaction(number, &displaced, nullptr);
  if (fault->si_code <= 0) static_cast<void>(std::raise(number));  // it was sent, so it won't come again
}

}  // namespace

void catch_host_faults() {
  struct sigaction own{};
  own.sa_sigaction = on_fault;
  own.sa_flags = SA_SIGINFO;
  struct sigaction before{};
  sigaction(SIGSEGV, &own, &before);
  if (before.sa_sigaction != on_fault) displaced = before;
}

}  // namespace muster::check::runtime
