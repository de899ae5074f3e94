// Linear-scan register allocation. It also keeps apart the registers that can't affect what any loop does,
// such as a count of tries, so that a stalled warp is seen to repeat itself even while those change.

#include <algorithm>
#include <functional>
#include <queue>

#include "check/machine/decode/decode.hpp"

namespace muster::check {
namespace {

struct span {
  std::uint32_t first = 0;
  std::uint32_t last = 0;
};

// For each operation, the outermost loop around it, or else just itself.
std::vector<span> loops_around(const std::vector<operation>& operations) {
  std::vector<span> around(operations.size());
  span loop{.first = static_cast<std::uint32_t>(operations.size())};
  for (auto index = static_cast<std::uint32_t>(operations.size()); index-- > 0;) {
    if (index < loop.first) loop = {index, index};
    if (operations[index].does == action::branch) loop.first = std::min(loop.first, operations[index].target);
    around[index] = loop;
  }
  return around;
}

struct lifetime {
  bool is_used = false;
  bool is_brief =
      false;  // set and then read within one basic block, so it holds nothing between a loop's rounds
  span extent;
};

std::vector<lifetime> lifetimes(const std::vector<operation>& operations, const std::vector<span>& loops,
                                std::size_t registers) {
  const std::vector<bool> starts = basic_block_starts(operations);
  std::vector<lifetime> lives(registers);
  std::uint32_t block_start = 0;
  for (std::uint32_t index = 0; index < operations.size(); ++index) {
    if (starts[index]) block_start = index;
    const auto mention = [&](slot name, bool sets) {
      lifetime& life = lives[name];
      if (!life.is_used) life = {.is_used = true, .is_brief = sets, .extent = {index, index}};
      life.is_brief = life.is_brief && life.extent.first >= block_start;
      life.extent.last = index;
    };
    for_each_read(operations[index], [&](slot read) { mention(read, false); });
    for_each_written(operations[index],
                     [&](slot written) { mention(written, !operations[index].is_guarded); });
  }
  for (lifetime& life : lives)
    if (life.is_used && !life.is_brief)
      life.extent = {loops[life.extent.first].first, loops[life.extent.last].last};
  return lives;
}

// The registers whose values reach a branch, memory or another lane from inside a loop.
std::vector<bool> steering_registers(const std::vector<operation>& operations, const std::vector<span>& loops,
                                     std::size_t registers) {
  std::vector<std::vector<const operation*>> writers(registers);
  std::vector<bool> steers(registers);
  std::vector<slot> found;
  const auto mark = [&](slot name) {
    if (!steers[name]) found.push_back(name);
    steers[name] = true;
  };
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const operation& step = operations[index];
    for_each_written(step, [&](slot written) { writers[written].push_back(&step); });
    if (step.does != action::compute && loops[index].first != loops[index].last) for_each_read(step, mark);
  }
  while (!found.empty()) {
    const slot name = found.back();
    found.pop_back();
    for (const operation* writer : writers[name]) for_each_read(*writer, mark);
  }
  return steers;
}

// Gives the chosen registers rows from `next` on, and returns the row after their last.
std::uint32_t scan(const std::vector<lifetime>& lives, const std::vector<bool>& steers, bool steering,
                   std::uint32_t next, std::vector<slot>& rows) {
  std::vector<std::size_t> names;
  for (std::size_t name = 0; name < lives.size(); ++name)
    if (lives[name].is_used && steers[name] == steering) names.push_back(name);
  std::ranges::stable_sort(names, {}, [&](std::size_t name) { return lives[name].extent.first; });

  using lease = std::pair<std::uint32_t, slot>;  // when it ends, and the row
  std::priority_queue<lease, std::vector<lease>, std::greater<>> leases;
  std::vector<slot> unused;
  for (const std::size_t name : names) {
    for (; !leases.empty() && leases.top().first < lives[name].extent.first; leases.pop())
      unused.push_back(leases.top().second);
    if (unused.empty()) unused.push_back(static_cast<slot>(next++));
    rows[name] = unused.back();
    unused.pop_back();
    leases.emplace(lives[name].extent.last, rows[name]);
  }
  return next;
}

}  // namespace

void assign_rows(function_code& code, std::size_t registers) {
  const std::vector<span> loops = loops_around(code.operations);
  const std::vector<lifetime> lives = lifetimes(code.operations, loops, registers);
  const std::vector<bool> steers = steering_registers(code.operations, loops, registers);
  std::vector<slot> rows(registers);
  code.end_steering_row =
      scan(lives, steers, true, (code.end_local_byte + bytes_per_row - 1) / bytes_per_row, rows);
  code.end_row = scan(lives, steers, false, code.end_steering_row, rows);

  for (operation& step : code.operations) {
    const auto rename = [&](slot& name) { name = rows[name]; };
    for_each_read(step, rename);
    for_each_written(step, rename);
    if (step.is_outgoing) step.offset += code.end_row * bytes_per_row;
  }
}

}  // namespace muster::check
