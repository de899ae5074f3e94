#include <oneapi/tbb/info.h>
#include <oneapi/tbb/parallel_for.h>
#include <oneapi/tbb/task_arena.h>

#include <algorithm>
#include <cstring>
#include <new>

#include "core/backend.hpp"
#include "core/message.hpp"

namespace muster {
namespace detail {
namespace {

constexpr std::align_val_t alignment{buffer_alignment};

class cpu_backend final : public backend {
 public:
  explicit cpu_backend(int threads) : backend(memory_kind::host), threads_(threads), arena_(threads) {}

  [[nodiscard]] int threads() const { return threads_; }

  void parallel_for(std::int64_t count, function_ref<void(std::int64_t)> task) {
    if (threads_ == 1 || count <= 1) {
      for (std::int64_t index = 0; index < count; ++index) task(index);
    } else {
      arena_.execute([&] { tbb::parallel_for(std::int64_t{0}, count, task); });
    }
  }

  buffer allocate(const call& call, std::size_t bytes) override {
    void* data = ::operator new(bytes, alignment, std::nothrow);
    if (data == nullptr) call.fail(error_code::out_of_memory, message("can't allocate ", bytes, " bytes"));
    return buffer{static_cast<std::byte*>(data),
                  {[](std::byte* block) { ::operator delete(block, alignment); }}};
  }

  void zero(const call& /*call*/, void* data, std::size_t bytes) override { std::memset(data, 0, bytes); }

  void store(const call& /*call*/, list_state* target, list_state value) override { *target = value; }

  void copy(const call& /*call*/, const region& from, const region& to) override {
    for (int y = 0; y < from.height; ++y) {
      std::memcpy(to.row(y, 0), from.row(y, 0), static_cast<std::size_t>(from.row_bytes()));
    }
  }

 private:
  int threads_;
  tbb::task_arena arena_;
};

std::unique_ptr<backend> make_cpu_backend(int threads) {
  if (threads < 0) {
    throw error{error_code::invalid_argument,
                message("cpu_context: threads is ", threads, "; it can't be negative")};
  }
  const int cores = tbb::info::default_concurrency();
  return std::make_unique<cpu_backend>(threads == 0 ? cores : std::min(threads, cores));
}

// Only a cpu_context's calls come here.
cpu_backend& as_cpu(backend& backend) { return static_cast<cpu_backend&>(backend); }

}  // namespace

void call::parallel_for(std::int64_t count, function_ref<void(std::int64_t)> task) const {
  as_cpu(backend_).parallel_for(count, task);
}

int call::threads() const { return as_cpu(backend_).threads(); }

}  // namespace detail

cpu_context::cpu_context(int threads) : context(detail::make_cpu_backend(threads)) {}

int cpu_context::threads() const { return detail::as_cpu(backend()).threads(); }

}  // namespace muster
