#include "check/runtime/call.hpp"

#include <execinfo.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>

#include "check/report/frames.hpp"
#include "check/runtime/context.hpp"
#include "check/runtime/host_faults.hpp"

namespace muster::check::runtime {
namespace {

constexpr int deepest_stack = 40;
constexpr int not_checked_status = 3;

context* make_context() {
  catch_host_faults();
  try {
    if (const auto chosen = settings_from_environment()) return new context{*chosen};
    std::fputs("This libcudart.so.13 is muster-check's stand-in. Run: muster-check -- PROGRAM\n", stderr);
  } catch (const std::exception& error) {
    std::fprintf(stderr, "muster-check: %s\n", error.what());
  }
  stop_unchecked();
}

cudaError_t attempt(context& gpu, needs device, call_body body, const void* closure) {
  try {
    require(!calling_thread().runs_host_function, cudaErrorNotPermitted);
    if (device == needs::working_device) gpu.queue.require_no_failure();
    body(gpu, closure);
    return cudaSuccess;
  } catch (const api_error& error) {
    return error.code;
  } catch (const std::exception& error) {
    refuse_for(error);
  }
}

}  // namespace

thread_state& calling_thread() {
  thread_local thread_state state;
  return state;
}

context& the_context() {
  static context* const gpu = make_context();
  return *gpu;
}

cudaError_t run_call(const char* name, needs device, call_body body, const void* closure) {
  context& gpu = the_context();
  const std::scoped_lock lock{gpu.mutex};
  calling_thread().call = name;
  calling_thread().is_in_call = true;
  ++gpu.calls_in_progress;
  gpu.device.stop_watching_host();
  const cudaError_t status = attempt(gpu, device, body, closure);
  if (status != cudaSuccess && status != cudaErrorNotReady) calling_thread().last_error = status;
  gpu.queue.end_call();
  calling_thread().is_in_call = false;
  if (--gpu.calls_in_progress == 0 && gpu.device.has_host_to_watch()) {
    catch_host_faults();
    gpu.device.watch_host(gpu.queue.host());
  }
  return status;
}

host_stack stack_here() {
  host_stack addresses(deepest_stack);
  addresses.resize(backtrace(addresses.data(), deepest_stack));
  return addresses;
}

event event_here(std::string what) { return {std::move(what), host_frames(stack_here())}; }

void stop_unchecked() {
  std::cout.flush();
  std::fflush(stdout);
  std::fflush(stderr);
  std::_Exit(not_checked_status);
}

void refuse(const std::string& reason) {
  the_context().log.not_checked(event_here(reason));
  stop_unchecked();
}

void refuse_for(const std::exception& error) {
  if (dynamic_cast<const std::bad_alloc*>(&error) != nullptr)
    refuse("muster-check ran out of memory. Check the program on a smaller input.");
  refuse(std::string{"muster-check failed: "} + error.what() + ". Please report this as a bug.");
}

}  // namespace muster::check::runtime
