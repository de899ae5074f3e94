#include "session.hpp"

#include <cstring>
#include <memory>

#include "gpu.hpp"

namespace muster::python {
namespace {

class cpu_worker;

struct cpu_pool {
  int threads = cpu_context{}.threads();
  std::vector<std::unique_ptr<cpu_worker>> idle;
};

// Never destroyed, since other threads may still be at work when the process exits.
cpu_pool& pool() {
  static auto* const only = new cpu_pool;
  return *only;
}

class cpu_worker final : public worker {
 public:
  explicit cpu_worker(int threads) : cpu_(threads), threads_(threads) {}

  muster::context& context() override { return cpu_; }

  void copy(const row_copy& rows) override {
    for (std::size_t row = 0; row < rows.count; ++row) {
      std::memcpy(pointer_to<void>(rows.to + row * rows.to_pitch),
                  pointer_to<void>(rows.from + row * rows.bytes), rows.bytes);
    }
  }

  void zero(address at, std::size_t bytes) override { std::memset(pointer_to<void>(at), 0, bytes); }

  void zero_padding(const padding& slots) override {
    for (int frame = 0; frame < slots.frames; ++frame)
      std::memset(slots.items + slots.first_byte(frame), 0, slots.end_byte(frame) - slots.first_byte(frame));
  }

  std::span<const list_state> read_states(address at, int count) override {
    return {pointer_to<const list_state>(at), static_cast<std::size_t>(count)};
  }

  bin_edges make_edges(std::span<const double> edges) override { return {cpu_, edges}; }

  void give_back(nb::object /*held*/) override {
    std::unique_ptr<cpu_worker> self{this};
    if (threads_ == pool().threads) pool().idle.push_back(std::move(self));
  }

 private:
  cpu_context cpu_;
  int threads_;
};

// While it is lent, a worker owns itself.
worker* borrow_cpu_worker() {
  if (pool().idle.empty()) return new cpu_worker{pool().threads};
  worker* const warmest = pool().idle.back().release();
  pool().idle.pop_back();
  return warmest;
}

}  // namespace

void set_threads(int threads) {
  pool().threads = cpu_context{threads}.threads();
  release_cpu_memory();
}

int threads() { return pool().threads; }

void release_cpu_memory() { pool().idle.clear(); }

session::session(int device, address stream)
    : worker_(device == cpu_device ? borrow_cpu_worker()
                                   : borrow_gpu_worker(device, pointer_to<CUstream_st>(stream))) {}

void session::close(nb::object held) {
  if (worker_ != nullptr) std::exchange(worker_, nullptr)->give_back(std::move(held));
}

worker& session::lent() const {
  if (worker_ == nullptr) throw error{error_code::invalid_argument, "the call has ended"};
  return *worker_;
}

void session::copy(const row_copy& rows) {
  if (rows.bytes != 0 && rows.count != 0) run([&](context&) { worker_->copy(rows); });
}

void session::zero(address at, std::size_t bytes) {
  if (bytes != 0) run([&](context&) { worker_->zero(at, bytes); });
}

void session::zero_padding(const list_place& place, std::size_t item_bytes) {
  const list_view<std::byte> slots = list<std::byte>(place);
  if (slots.capacity() == 0 || slots.batch() == 0) return;
  const padding unused{slots.states(), slots.data(), static_cast<std::size_t>(slots.capacity()), item_bytes,
                       slots.batch()};
  run([&](context&) { worker_->zero_padding(unused); });
}

bin_edges session::make_edges(const std::vector<double>& edges) {
  return run([&](context&) { return worker_->make_edges(edges); });
}

std::pair<std::vector<std::uint64_t>, bool> session::states(address at, int batch) {
  std::vector<std::uint64_t> found;
  bool incomplete = false;
  for (const list_state& state : run([&](context&) { return worker_->read_states(at, batch); })) {
    found.push_back(state.found);
    incomplete |= state.incomplete != 0;
  }
  return {std::move(found), incomplete};
}

void session::set_states(address at, int batch, std::int64_t found) {
  // A list with no room only counts what is uploaded to it, so the items are never read.
  const std::byte unread{};
  const list_view<std::byte> counted = list<std::byte>({at, 0, 0, batch});
  run([&](context& context) {
    for (int frame = 0; frame < batch; ++frame)
      upload(context, array_view{&unread, memory_kind::host, found}, counted.frame(frame));
  });
}

}  // namespace muster::python
