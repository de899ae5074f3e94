#pragma once

#include "check/machine/code.hpp"

namespace muster::check {

// Never fails: what it can't decode becomes an operation that refuses when it is reached.
kernel decode_kernel(const library& linked, const library::symbol& entry);

// The passes over a function whose slots are still register numbers, in the order in which they run.

// Marks the loads that together copy one struct, whose padding is no fault.
void find_struct_copies(function_code& code);

// Marks the loads that only give a compare-and-swap its first guess, which it doesn't trust.
void find_swap_seeds(function_code& code, std::size_t registers);

// Puts the operations in the order that lets lanes meet again: after a choice, and at the end of a loop.
void order_for_convergence(function_code& code);

// Marks loads that the optimiser may have made unconditional, and updates whose result nobody uses.
void find_unwanted_reads(function_code& code, std::size_t registers);

// Lets registers share rows, which keeps a warp small enough for the processor's cache.
void assign_rows(function_code& code, std::size_t registers);

template <class Operation, class Visit>
void for_each_read(Operation& step, Visit visit) {
  if (!is_constant(step.guard)) visit(step.guard);
  for (int index = 0; index < step.source_count; ++index)
    if (!is_constant(step.sources[index])) visit(step.sources[index]);
}

template <class Operation, class Visit>
void for_each_written(Operation& step, Visit visit) {
  for (int index = 0; index < step.result_count; ++index) visit(step.results[index]);
}

// For each operation, whether it starts a run that has no branch into it or out of it.
std::vector<bool> basic_block_starts(const std::vector<operation>& operations);

}  // namespace muster::check
