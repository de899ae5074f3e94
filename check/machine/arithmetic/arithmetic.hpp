#pragma once

// The instructions that compute registers from registers, within each lane.

#include <array>
#include <cstdint>
#include <optional>

#include "check/machine/lanes.hpp"
#include "check/ptx/module.hpp"

namespace muster::check {

inline constexpr int most_results = 4;
inline constexpr int most_sources = 5;

// Results and sources are in the order written, with vectors and pairs laid flat. The carry flag, where it is
// used, comes last among each. A result may be the very row that a source is.
struct lane_operands {
  std::array<row*, most_results> results;
  std::array<const row*, most_sources> sources;
  lane_mask lanes;        // other lanes' results stay as they are
  std::uint32_t options;  // arithmetic::options
};

using lane_function = void (*)(const lane_operands&);

// How uninitialised bits in the sources reach the results.
enum class spread : std::uint8_t {
  everywhere,  // any bit spoils every result
  upward,      // a bit spoils itself and those above: integer add, sub, neg, mul.lo, mad.lo, mul.wide
  in_place,    // a bit spoils only itself: xor, not, lop3
  bit_and,     // in place, unless the other source has a known 0 there
  bit_or,      // in place, unless the other source has a known 1 there
  choice,      // selp: only from the source that is chosen
  moved,  // bits are only moved, copied or cleared, so `run` itself moves the marks: mov, prmt, shl, bfi...
  equality,  // integer setp.eq and setp.ne of two sources: known if they differ in a known bit
};

enum class literal : std::uint8_t { integer, f32, f64 };

struct source_type {
  std::uint8_t bits = 0;             // that are read; 1 for a predicate
  literal reads = literal::integer;  // what a literal in this place is converted to
  bool steers = false;               // for spread::moved: a shift count or selector, not data
};

// A predicate is written as 0 or 1, and only its lowest bit is read. `cvt` to an integer extends its result
// to 64 bits by the result's signedness, since the register may be wider than the type.
struct arithmetic {
  lane_function run = nullptr;
  std::uint32_t options = 0;  // whatever `run` needs of the modifiers
  spread spreads = spread::everywhere;
  std::uint8_t results = 1;  // both counts include the carry flag
  std::uint8_t sources = 0;
  bool reads_carry = false;
  bool writes_carry = false;
  std::array<source_type, most_sources> source_types{};
};

// Looks at the opcode, the modifiers and the shapes of the operands. The caller applies `!` to predicates.
// Returns nothing for any instruction, modifier or number of operands that it doesn't implement.
std::optional<arithmetic> find_arithmetic(const ptx::instruction& instruction);

// What `atom` or `red` leaves in memory: from the old value, the operand and, for `cas`, the replacement.
using atomic_function = std::uint64_t (*)(std::uint64_t old, std::uint64_t operand,
                                          std::uint64_t replacement);

// Looks only at the operation and type among the modifiers. Null if it doesn't implement them.
atomic_function find_atomic(const ptx::instruction& instruction, bool in_shared_memory);

float float_of_half(std::uint16_t bits);

}  // namespace muster::check
