#pragma once

#include <utility>
#include <vector>

#include "without_gil.hpp"
#include "worker.hpp"

namespace muster::python {

// The threads of later calls on the CPU. 0 means one for each core.
void set_threads(int threads);
int threads();

// Frees the scratch of the workers that aren't in use.
void release_cpu_memory();

inline constexpr int cpu_device = -1;

// The loan of a worker to one Python call.
class session {
 public:
  session(int device, address stream);
  session(const session&) = delete;
  session& operator=(const session&) = delete;
  ~session() { close(nb::tuple{}); }

  void close(nb::object held);

  // Calls `work` with the context, and without the GIL.
  template <class Work>
  auto run(const Work& work) {
    muster::context& context = lent().context();
    const without_gil released;
    return work(context);
  }

  [[nodiscard]] bool is_capturing() { return lent().is_capturing(); }
  void copy(const row_copy& rows);
  void zero(address at, std::size_t bytes);
  void zero_padding(const list_place& place, std::size_t item_bytes);
  [[nodiscard]] bin_edges make_edges(const std::vector<double>& edges);

  // Waits, and returns each frame's count, and whether any frame is incomplete.
  [[nodiscard]] std::pair<std::vector<std::uint64_t>, bool> states(address at, int batch);

  // Gives each frame the same count.
  void set_states(address at, int batch, std::int64_t found);

  template <class T>
  [[nodiscard]] list_view<T> list(const list_place& place) {
    const auto [states, items, capacity, batch] = place;
    return {pointer_to<T>(items), pointer_to<list_state>(states), memory(), capacity, batch};
  }

  [[nodiscard]] bin_counts_view counts(const counts_place& place) {
    const auto [words, bins, channels, batch] = place;
    return {pointer_to<std::uint64_t>(words), memory(), bins, channels, batch};
  }

  template <class T>
  [[nodiscard]] image_view<T> image(address at, extent size) {
    return {pointer_to<T>(at), memory(), size};
  }

  [[nodiscard]] array_view<double> doubles(address at, std::int64_t count) {
    return {pointer_to<double>(at), memory(), count};
  }

 private:
  [[nodiscard]] worker& lent() const;
  [[nodiscard]] memory_kind memory() const { return lent().context().memory(); }

  worker* worker_;
};

}  // namespace muster::python
