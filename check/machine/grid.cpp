#include "check/machine/grid.hpp"

#include <algorithm>
#include <cfenv>
#include <numeric>

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

constexpr std::uint64_t ascending = 0;
constexpr std::uint64_t descending = 1;

constexpr std::uint64_t most_preemptions = 1024;  // in an odd schedule
constexpr std::uint64_t first_room = 4;
// Blocks are reordered only within a wave that could be resident at once, as on a GPU: CUB's scans wait for
// blocks with lower numbers.
constexpr std::uint64_t largest_wave = 32;

// These count a warp's operations.
constexpr std::uint64_t advance_length = 200'000;
constexpr std::uint64_t block_turn = 20'000;
constexpr std::uint64_t warp_turn = 2'000;
constexpr std::uint64_t polling_impatience = 64;
constexpr std::uint64_t patience_per_probing_round = 3'000;
constexpr std::uint64_t long_for_a_block = 1'000'000;

// The program may have chosen another rounding, or flushing to zero, for its own thread.
class default_floating_point {
 public:
  default_floating_point() {
    std::fegetenv(&programs_);
    std::fesetenv(FE_DFL_ENV);
  }
  default_floating_point(const default_floating_point&) = delete;
  default_floating_point& operator=(const default_floating_point&) = delete;
  ~default_floating_point() { std::fesetenv(&programs_); }

 private:
  std::fenv_t programs_{};
};

std::vector<std::array<row, 3>> thread_indices_of(const launch& config) {
  std::vector<std::array<row, 3>> indices(warps_per_block(config));
  for (int thread = 0; thread < static_cast<int>(volume(config.block)); ++thread) {
    const dimensions index = name_of(config, 0, thread).thread;
    for (int axis = 0; axis < 3; ++axis) indices[thread / warp_size][axis][thread % warp_size] = index[axis];
  }
  return indices;
}

std::unique_ptr<block> make_block(const grid_state& grid, std::uint32_t seat) {
  auto made = std::make_unique<block>();
  made->id.seat = seat;
  made->shared =
      storage{grid.code.shared_arrays[kernel_code::dynamic_array].offset + grid.config.dynamic_shared_bytes};
  made->warps.resize(grid.thread_indices.size());
  for (int index = 0; warp& member : made->warps) {
    member.index = index++;
    member.reserve_frame(grid.code.paths.front());
  }
  return made;
}

void begin_block(grid_state& grid, block& seated, std::uint32_t number) {
  seated.id.number = number;
  seated.index = name_of(grid.config, number, 0).block;
  seated.warps_alive = static_cast<int>(seated.warps.size());
  seated.has_exits = false;
  seated.shared.reset();
  for (const shared_array& array : grid.code.shared_arrays)
    if (array.is_reserved) seated.shared.mark_known(array.offset, array.bytes);
  for (warp& member : seated.warps) {
    member.alive = low_bits(volume(grid.config.block) - static_cast<std::uint64_t>(member.index) * warp_size);
    member.has_taint = false;
    member.groups.emplace_back().path = &grid.code.paths.front();
    member.groups.back().lanes = member.alive;
  }
  grid.tell(&observer::block_started, seated.id);
}

waiter waiter_of(grid_state& grid, const block& home, warp& member, const group& lanes) {
  waiter found{.who = {home.id, member.index, lanes.lanes, grid.site_at(*lanes.path, lanes.next)}};
  if (lanes.state == group_state::at_barrier) {
    found.why = waiter::cause::barrier;
  } else if (lanes.state == group_state::at_collective) {
    found.why = waiter::cause::warp_partners;
    found.partners =
        frame_view{grid, member, *lanes.path}.read(lanes.step().sources[0])[first_lane(lanes.lanes)];
  } else if (lanes.last_poll.place != 0 && (lanes.round_polls != 0 || lanes.last_round_polls != 0)) {
    found.who.place = lanes.last_poll.place;
    found.is_polling = true;
    found.polled_offset = lanes.last_poll.offset;
    found.polled_value = lanes.last_poll.value;
    found.polled_owner = grid.machine.global.find(lanes.last_poll.address);
  }
  return found;
}

}  // namespace

grid::grid(device& machine, const launch& config, std::vector<observer*> observers, std::uint64_t schedule)
    : state_(new grid_state{.machine = machine,
                            .config = config,
                            .code = *config.entry->code,
                            .observers = std::move(observers),
                            .parameters = storage{config.parameters.size()},
                            .thread_indices = thread_indices_of(config),
                            .descending = schedule == descending}),
      schedule_(schedule),
      random_(schedule),
      room_(std::min(first_room, config.most_resident_blocks)) {
  state_->preemptions_left = schedule % 2 != 0 ? most_preemptions : 0;
  std::ranges::copy(config.parameters, state_->parameters.bytes());
  state_->parameters.mark_known(0, config.parameters.size());
}

grid::~grid() = default;

progress grid::advance() {
  const default_floating_point environment;
  state_->last_allocation = nullptr;
  const std::uint64_t end = state_->operations + advance_length;
  const std::uint64_t changes = state_->changes;
  try {
    progress now = progress::running;
    while (now == progress::running && state_->operations < end) now = run_round();
    // What it changed before it stalled may be what another kernel is waiting for.
    return now == progress::stalled && state_->changes != changes ? progress::running : now;
  } catch (const kernel_stopped& stop) {
    return stop.how;
  }
}

progress grid::run_round() {
  grid_state& state = *state_;
  start_blocks();
  if (resident_.empty()) return progress::finished;
  const std::uint64_t changes = state.changes;
  const std::uint64_t yields = state.yields;
  const std::uint64_t operations = state.operations;
  if (schedule_ > descending) std::ranges::shuffle(resident_, random_);
  for (const std::unique_ptr<block>& resident : resident_) run_block(*resident);

  if (state.changes != changes) {
    last_change_ = state.operations;
    // A loop may change memory while it waits, if only to count its tries.
    const bool may_be_waiting =
        state.polls != polls_at_last_start_ && state.operations - last_start_ > long_for_a_block * room_;
    if (may_be_waiting) make_room();
    return progress::running;
  }
  const bool seems_to_wait = state.yields != yields || state.operations == operations;
  if (seems_to_wait && make_room()) return progress::running;
  const std::uint64_t patience = seems_to_wait ? patience_ / polling_impatience : patience_;
  if (state.operations != operations && state.operations - last_change_ < patience) return progress::running;

  const bool is_stalled = std::ranges::all_of(resident_, [&](const std::unique_ptr<block>& resident) {
    return repeats_itself(state, *resident, patience_ / patience_per_probing_round);
  });
  if (is_stalled) return make_room() ? progress::running : progress::stalled;
  last_change_ = state.operations;
  patience_ *= 2;
  return progress::running;
}

// Keeps to one block for a while, so that its registers stay in the cache.
void grid::run_block(block& resident) {
  grid_state& state = *state_;
  const bool is_random = schedule_ > descending;
  const auto length_up_to = [&](std::uint64_t most) {
    return is_random ? 1 + (most >> random_() % 12) : most;
  };
  const std::uint64_t end = state.operations + length_up_to(block_turn);
  const std::size_t warps = resident.warps.size();
  for (bool goes_on = true; goes_on && state.operations < end;) {
    const std::uint64_t changes = state.changes;
    const std::uint64_t yields = state.yields;
    const std::uint64_t wakings = state.wakings;
    const std::size_t first = is_random ? random_() % warps : 0;
    if (is_random) state.descending = random_() % 2 != 0;
    goes_on = false;
    for (std::size_t turn = 0; turn < warps; ++turn) {
      const std::size_t index = (first + (state.descending ? warps - 1 - turn : turn)) % warps;
      goes_on |= take_turn(state, resident, resident.warps[index], length_up_to(warp_turn));
    }
    if (state.wakings != wakings || (state.yields != yields && state.changes == changes)) break;
  }
}

void grid::start_blocks() {
  const auto finished = std::ranges::stable_partition(
      resident_, [](const auto& resident) { return resident->warps_alive != 0; });
  std::ranges::move(finished, std::back_inserter(vacant_));
  resident_.erase(finished.begin(), finished.end());
  while (resident_.size() < room_ && blocks_not_started() != 0) {
    if (vacant_.empty()) vacant_.push_back(make_block(*state_, resident_.size()));
    resident_.push_back(std::move(vacant_.back()));
    vacant_.pop_back();
    begin_block(*state_, *resident_.back(), next_block());
    last_start_ = state_->operations;
    polls_at_last_start_ = state_->polls;
  }
}

std::uint32_t grid::next_block() {
  if (wave_.empty()) {
    wave_.resize(std::min({largest_wave, state_->config.most_resident_blocks, blocks_not_started()}));
    std::iota(wave_.begin(), wave_.end(), started_);
    if (schedule_ == ascending) std::ranges::reverse(wave_);
    if (schedule_ > descending) std::ranges::shuffle(wave_, random_);
  }
  const std::uint32_t number = wave_.back();
  wave_.pop_back();
  ++started_;
  return number;
}

// Returns whether another block can now start.
bool grid::make_room() {
  const std::uint64_t most = state_->config.most_resident_blocks;
  if (blocks_not_started() == 0 || room_ >= most) return false;
  room_ = std::min(2 * room_, most);
  return true;
}

std::vector<waiter> grid::waiters() {
  std::vector<waiter> found;
  for (const std::unique_ptr<block>& resident : resident_)
    for (warp& member : resident->warps)
      for (const group& lanes : member.groups) found.push_back(waiter_of(*state_, *resident, member, lanes));
  return found;
}

std::uint64_t grid::blocks_not_started() const { return volume(state_->config.grid) - started_; }
std::uint64_t grid::thread_instructions() const { return state_->thread_instructions; }

}  // namespace muster::check
