#include "io/held_output.hpp"

#include <memory>
#include <utility>

#include "errors.hpp"

namespace muster::cli {
namespace {

// The rows of about 300,000 keypoints.
constexpr std::size_t most_held_bytes = std::size_t{16} << 20;

held_output*& holder() {
  thread_local held_output* current = nullptr;
  return current;
}

}  // namespace

void in_turn(std::size_t bytes, output_step step) {
  held_output* const held = holder();
  if (held == nullptr) {
    step();
    return;
  }
  held->steps_.push_back(std::move(step));
  held->bytes_ += bytes;
  if (held->bytes_ <= most_held_bytes) return;
  if (!held->has_turn_.get()) throw write_error{"the run has ended"};
  holder() = nullptr;
  held->release();
}

void held_output::hold_during(const std::function<void()>& work) {
  const std::unique_ptr<held_output, void (*)(held_output*)> until_the_end{
      holder() = this, [](held_output* /*held*/) { holder() = nullptr; }};
  work();
}

void held_output::release() {
  for (const output_step& step : std::exchange(steps_, {})) step();
}

}  // namespace muster::cli
