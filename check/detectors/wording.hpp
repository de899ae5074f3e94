#pragma once

// Phrases that reports share.

#include <string>
#include <string_view>

#include "check/detectors/work.hpp"
#include "check/machine/observer.hpp"
#include "check/report/finding.hpp"

namespace muster::check {

// "1 byte", "4 bytes"
std::string counted(std::uint64_t number, std::string_view noun);

// "thread 5 of block (1,2)"
std::string thread_phrase(const thread_name& name);

// The same for the first of `count` threads: "32 threads, first thread 5 of block 1,"
std::string threads_phrase(const launch& config, const threads& first, std::uint64_t count);

std::string kernel_name(const launch& config);
std::string_view space_name(memory_space space);
std::string_view verb_for(access_kind kind);

// "cudaMemcpyAsync in stream 2 writes 40 bytes"
event transfer_event(const work& place, std::string_view action);

// Sets the subject, and notes where the memory was allocated and freed.
void name_memory(finding& found, const memory_label& label);

}  // namespace muster::check
