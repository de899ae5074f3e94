// A warp always runs the lanes that are furthest behind. That brings them together again if each piece of
// code comes after all that leads to it, and each loop is contiguous and goes round from its very end. This
// is a weak topological order (Bourdoncle, 1993), found by splitting strongly connected components at their
// heads.

#include <algorithm>

#include "check/machine/decode/decode.hpp"

namespace muster::check {
namespace {

constexpr int none = -1;

struct basic_block {
  std::uint32_t first = 0;
  std::uint32_t end = 0;
  int falls_to = none;
  int jumps_to = none;
};

std::vector<basic_block> basic_blocks(const std::vector<operation>& operations) {
  const std::vector<bool> starts = basic_block_starts(operations);
  std::vector<basic_block> blocks;
  std::vector<int> block_at(operations.size());
  for (std::uint32_t index = 0; index < operations.size(); ++index) {
    if (starts[index]) blocks.push_back({.first = index});
    blocks.back().end = index + 1;
    block_at[index] = static_cast<int>(blocks.size()) - 1;
  }
  for (basic_block& block : blocks) {
    const operation& last = operations[block.end - 1];
    if (last.does == action::branch) block.jumps_to = block_at[last.target];
    if (!last.ends_flow()) block.falls_to = block_at[block.end];
  }
  return blocks;
}

// A basic block, or the branch that closes the loop which that block heads.
struct piece {
  int block;
  bool closes_loop;
};

class sorter {
 public:
  explicit sorter(const std::vector<basic_block>& blocks) : blocks_(blocks), number_(blocks.size(), 0) {}

  std::vector<piece> sort() {
    visit(0);
    std::ranges::reverse(backwards_);
    return backwards_;
  }

 private:
  static constexpr int placed = 1 << 30;

  // Returns the lowest number that can be reached from the block.
  int visit(int block) {  // NOLINT(misc-no-recursion): as deep as the function has blocks
    stack_.push_back(block);
    const int own = number_[block] = ++visits_;
    int lowest = placed;
    for (const int next : {blocks_[block].jumps_to, blocks_[block].falls_to})
      if (next != none) lowest = std::min(lowest, number_[next] == 0 ? visit(next) : number_[next]);
    if (lowest < own) return lowest;

    for (; stack_.back() != block; stack_.pop_back()) number_[stack_.back()] = 0;
    stack_.pop_back();
    number_[block] = placed;
    if (lowest == own) {
      backwards_.push_back({block, true});
      for (const int next : {blocks_[block].jumps_to, blocks_[block].falls_to})
        if (next != none && number_[next] == 0) visit(next);
    }
    backwards_.push_back({block, false});
    return placed;
  }

  const std::vector<basic_block>& blocks_;
  std::vector<int> number_;
  std::vector<int> stack_;
  std::vector<piece> backwards_;
  int visits_ = 0;
};

operation jump(std::uint32_t target, std::uint32_t instruction) {
  operation step;
  step.does = action::branch;
  step.target = target;
  step.instruction = instruction;
  return step;
}

}  // namespace

std::vector<bool> basic_block_starts(const std::vector<operation>& operations) {
  std::vector<bool> starts(operations.size() + 1);
  starts[0] = true;
  for (std::size_t index = 0; index < operations.size(); ++index) {
    const operation& step = operations[index];
    if (step.does == action::branch) starts[step.target] = true;
    if (step.does == action::branch || step.ends_flow()) starts[index + 1] = true;
  }
  return starts;
}

void order_for_convergence(function_code& code) {
  const std::vector<basic_block> blocks = basic_blocks(code.operations);
  const std::vector<piece> pieces = sorter{blocks}.sort();
  std::vector<std::uint32_t> piece_of(blocks.size());
  std::vector<std::uint32_t> closer_of(blocks.size());
  for (std::uint32_t index = 0; index < pieces.size(); ++index)
    (pieces[index].closes_loop ? closer_of : piece_of)[pieces[index].block] = index;

  // Branches name pieces at first.
  std::vector<operation> ordered;
  std::vector<std::uint32_t> first_of_piece;
  for (std::uint32_t index = 0; index < pieces.size(); ++index) {
    const auto way_to = [&](int block) {
      return piece_of[block] > index ? piece_of[block] : closer_of[block];
    };
    const basic_block& block = blocks[pieces[index].block];
    first_of_piece.push_back(ordered.size());
    if (pieces[index].closes_loop) {
      ordered.push_back(jump(piece_of[pieces[index].block], ordered.back().instruction));
      continue;
    }
    ordered.insert(ordered.end(), code.operations.begin() + block.first, code.operations.begin() + block.end);
    if (block.jumps_to != none) ordered.back().target = way_to(block.jumps_to);
    if (block.falls_to != none && way_to(block.falls_to) != index + 1)
      ordered.push_back(jump(way_to(block.falls_to), ordered.back().instruction));
  }
  for (operation& step : ordered)
    if (step.does == action::branch) step.target = first_of_piece[step.target];
  code.operations = std::move(ordered);
}

}  // namespace muster::check
