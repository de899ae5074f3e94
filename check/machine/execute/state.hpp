#pragma once

// The state of a running kernel.

#include <array>
#include <cstdint>
#include <string>
#include <unordered_set>
#include <vector>

#include "check/machine/observer.hpp"

namespace muster::check {

enum class group_state : std::uint8_t { ready, at_barrier, at_collective };

// The last word that some lanes read with an atomic or volatile access and didn't change.
struct poll {
  site_id place = 0;
  std::uint64_t address = 0;
  std::uint64_t offset = 0;
  std::uint64_t value = 0;
};

// Lanes of a warp whose program counters are equal.
struct group {
  call_path* path = nullptr;
  std::uint32_t next = 0;  // while it waits, the operation that it waits at
  lane_mask lanes = 0;
  group_state state = group_state::ready;
  std::uint8_t barrier = 0;
  bool has_yielded = false;

  // A loop yields when a round polls the same addresses as the last and changes nothing.
  bool round_changed_memory = false;
  std::uint64_t round_polls = 0;
  std::uint64_t last_round_polls = 0;
  poll last_poll;

  call_path* choice_path = nullptr;  // the last conditional branch
  std::uint32_t choice = 0;

  [[nodiscard]] const operation& step() const { return path->function->operations[next]; }
};

inline constexpr std::uint64_t every_bit = ~std::uint64_t{0};

// The uninitialised bits of a row.
struct taint {
  row bits;
  per_lane<origin_id> origins;
};

struct pending_copy {
  int lane = 0;
  std::uint32_t batch = 0;
  site_id place = 0;
  std::uint32_t offset = 0;
  std::uint32_t bytes = 0;
  origin_id origin = 0;
  std::uint64_t source = 0;  // its address, if all its bytes are read
  std::array<std::uint8_t, 16> data{};
  std::array<std::uint8_t, 16> known{};
};

struct warp {
  int index = 0;
  lane_mask alive = 0;
  std::vector<group> groups;
  std::vector<row> rows;
  int starved_turns = 0;

  // Most warps never hold an uninitialised value, and then never look at these.
  bool has_taint = false;
  std::vector<lane_mask> tainted;  // for each row
  std::vector<taint> taints;

  std::vector<pending_copy> copies;
  per_lane<std::uint32_t> committed_batches{};

  void reserve_frame(const call_path& path);
  void start_tracking_taint();
};

struct barrier {
  block_mask arrived{};
  std::uint32_t expected = 0;  // threads; 0 for all
};

struct block {
  block_id id;
  dimensions index{};
  std::vector<warp> warps;
  int warps_alive = 0;
  bool has_exits = false;
  storage shared;
  std::array<barrier, barriers_per_block> barriers;
  std::uint32_t barriers_in_use = 0;  // a bit for each
};

struct grid_state {
  device& machine;
  const launch& config;
  kernel_code& code;
  std::vector<observer*> observers;
  storage parameters;
  std::vector<std::array<row, 3>> thread_indices;  // for each warp
  bool descending = false;
  bool is_probing = false;  // every loop then yields

  bool reads_back_off_clock = false;
  bool lacks_workspace = false;       // it has looked for that of a cooperative launch
  std::uint64_t timed_decisions = 0;  // readings of the clock that may end a loop
  std::uint64_t preemptions_left = 0;

  // Once one of these changes, all who poll it look before any of them goes on. Otherwise they might see a
  // later release too, which would hide a missing barrier.
  std::unordered_set<std::uint64_t> awaited_addresses{};
  std::uint64_t wakings = 0;

  std::uint64_t changes = 0;  // to memory, and exits
  std::uint64_t polls = 0;
  std::uint64_t yields = 0;  // by loops that only poll
  std::uint64_t operations = 0;
  std::uint64_t thread_instructions = 0;
  std::uint64_t bad_accesses = 0;
  allocation* last_allocation = nullptr;  // only while the grid is being advanced

  template <class... Parameters, class... Arguments>
  void tell(void (observer::*event)(Parameters...), Arguments&&... arguments) {
    for (observer* watcher : observers) (watcher->*event)(arguments...);
  }

  site_id site_at(call_path& path, std::uint32_t index) {
    site_id& known = path.links[index].site;
    return known != 0 ? known : known = new_site(path, index);
  }
  site_id new_site(const call_path& path, std::uint32_t index);

  // Tells the observers, and throws kernel_stopped.
  [[noreturn]] void stop(const threads& who, progress how, const std::string& reason);
};

struct kernel_stopped {
  progress how;
};

// One call's registers, as its operations see them.
class frame_view {
 public:
  frame_view(const grid_state& grid, warp& owner, const call_path& path)
      : owner_(&owner),
        rows_(owner.rows.data() + path.first_row),
        constants_(grid.code.constants.data()),
        first_row_(path.first_row) {}

  [[nodiscard]] const row& read(slot place) const {
    return is_constant(place) ? constants_[~place] : rows_[place];
  }
  [[nodiscard]] row& write(slot place) const { return rows_[place]; }

  [[nodiscard]] lane_mask tainted(slot place) const {
    return !owner_->has_taint || is_constant(place) ? 0 : owner_->tainted[first_row_ + place];
  }

  // Only the lanes that are tainted mean anything.
  [[nodiscard]] const taint& taint_of(slot place) const { return owner_->taints[first_row_ + place]; }

  [[nodiscard]] std::uint64_t unknown_bits(slot place, int lane) const {
    return has_lane(tainted(place), lane) ? taint_of(place).bits[lane] : 0;
  }
  [[nodiscard]] origin_id origin(slot place, int lane) const {
    return has_lane(tainted(place), lane) ? taint_of(place).origins[lane] : 0;
  }

  void clear_taint(slot place, lane_mask lanes) const {
    if (owner_->has_taint) owner_->tainted[first_row_ + place] &= ~lanes;
  }
  void set_taint(slot place, int lane, std::uint64_t bits, origin_id from) const {
    if (bits == 0) {
      clear_taint(place, lane_bit(lane));
      return;
    }
    if (!owner_->has_taint) owner_->start_tracking_taint();
    owner_->tainted[first_row_ + place] |= lane_bit(lane);
    owner_->taints[first_row_ + place].bits[lane] = bits;
    owner_->taints[first_row_ + place].origins[lane] = from;
  }

 private:
  warp* owner_;
  row* rows_;
  const row* constants_;
  std::uint32_t first_row_;
};

// An operation that is being run, and the lanes that run it.
struct cursor {
  grid_state& grid;
  block& home;
  warp& owner;
  group& active;
  frame_view frame;
  const operation* step = nullptr;
  lane_mask lanes = 0;

  [[nodiscard]] std::uint32_t index() const {
    return static_cast<std::uint32_t>(step - active.path->function->operations.data());
  }
  [[nodiscard]] threads who(lane_mask among) const {
    return {home.id, owner.index, among, grid.site_at(*active.path, index())};
  }
  [[nodiscard]] const row& source(int number) const { return frame.read(step->sources[number]); }
  [[nodiscard]] row& result(int number) const { return frame.write(step->results[number]); }

  void clear_result_taints(lane_mask among) const {
    for (int number = 0; number < step->result_count; ++number)
      frame.clear_taint(step->results[number], among);
  }
  void note_change() const {
    ++grid.changes;
    active.round_changed_memory = true;
  }
  [[noreturn]] void refuse(const std::string& feature) const {
    grid.stop(who(lanes), progress::unsupported, feature);
  }
};

template <class Test>
[[gnu::always_inline]] inline lane_mask lanes_where(lane_mask among, Test test) {
  lane_mask found = 0;
  for_lanes(among, [&](int lane) { found |= static_cast<lane_mask>(test(lane) ? 1 : 0) << lane; });
  return found;
}

constexpr std::uint64_t extended(std::uint64_t value, unsigned bytes, bool is_signed) {
  const unsigned unused = 64 - 8 * bytes;
  return is_signed ? static_cast<std::int64_t>(value << unused) >> unused : value << unused >> unused;
}

}  // namespace muster::check
