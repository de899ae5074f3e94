#pragma once

#include <array>
#include <string_view>

#include "check/report/finding.hpp"

namespace muster::check {

struct rule_description {
  std::string_view id;  // as reports, SARIF and suppressions spell it
  std::string_view summary;
};

// In the order of `rule`.
inline constexpr auto rules = std::to_array<rule_description>({
    {"race", "Two accesses to the same memory, at least one a write, that nothing orders"},
    {"barrier-divergence", "Threads that leave a loop before its barrier, or wait at different barriers"},
    {"deadlock", "No thread can advance"},
    {"out-of-bounds", "An access outside its allocation or array, misaligned, or after the memory was freed"},
    {"uninitialized-read",
     "A value that was never written decides a branch or an address, or reaches the host"},
    {"same-value-write", "Unordered writes of the same value"},
    {"volatile-sync", "Threads that synchronise through volatile memory"},
    {"return-before-barrier", "Threads that return while the rest of their block goes on to a barrier"},
    {"wrapping-counter", "An atomicInc that wraps at a tiny constant"},
});

constexpr std::string_view id_of(rule broken) { return rules.at(static_cast<std::size_t>(broken)).id; }

constexpr bool is_warning(rule broken) { return broken >= rule::same_value_write; }

}  // namespace muster::check
