#pragma once

// The allocations that the program has made and not yet asked to free. In the checker's memory one lives on
// until its free has run.

#include <array>
#include <initializer_list>
#include <map>
#include <memory>

#include "check/detectors/checker.hpp"
#include "check/runtime/graph.hpp"

namespace muster::check::runtime {

inline constexpr std::uint64_t device_bytes = std::uint64_t{80} << 30;

// Which calls may free it.
enum class source { device, managed, array, pinned, registered, pool, graph };

struct memory_pool {
  memory_kind kind = memory_kind::device;
  std::uint64_t most_bytes = device_bytes;
  std::uint64_t used_bytes = 0;
  std::uint64_t peak_bytes = 0;
  std::uint64_t release_threshold = 0;
  std::array<int, 3> reuse_policies{1, 1, 1};
};

struct heap_block {
  allocation* memory = nullptr;
  source made_by = source::device;
  unsigned flags = 0;
  std::shared_ptr<memory_pool> pool = {};
};

class heap {
 public:
  heap(checker& device, journal& log) : device_(device), log_(log) {}

  // Null for no bytes.
  void* allocate(source made_by, std::uint64_t bytes, unsigned flags = 0);
  void* allocate(const std::shared_ptr<memory_pool>& pool, std::uint64_t bytes);
  void adopt(void* first, std::uint64_t bytes, unsigned flags);

  // Takes a block off the heap, and returns the operation that frees it. If the pointer isn't one from the
  // given sources, reports that and throws.
  [[nodiscard]] operation take(const void* pointer, std::initializer_list<source> sources);
  [[nodiscard]] std::vector<operation> take_all();

  // For a graph's nodes. Their blocks are on the heap only between a launch and a free.
  [[nodiscard]] operation allocate_in_graph(std::uint64_t bytes);
  [[nodiscard]] operation free_in_graph(const void* pointer);
  void note_launch(const executable_graph& executable);

  // The block that holds this byte, or null.
  [[nodiscard]] const heap_block* find(const void* pointer) const;

  [[nodiscard]] std::uint64_t free_bytes() const { return device_bytes - used_bytes_; }

  // An out-of-bounds finding about the present call.
  void report(const std::string& message, const std::string& fix, const allocation* meant);

 private:
  allocation& make(memory_kind kind, std::uint64_t bytes);
  void* insert(heap_block made);
  operation remove(std::uint64_t address);
  [[noreturn]] void report_bad_free(std::uint64_t address);

  checker& device_;
  journal& log_;
  std::map<std::uint64_t, heap_block> blocks_;
  std::map<std::uint64_t, allocation*> graph_memory_;
  std::uint64_t used_bytes_ = 0;  // on the device
};

}  // namespace muster::check::runtime
