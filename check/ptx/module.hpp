#pragma once

// A PTX module as the parser leaves it: names are resolved, and nothing is known yet of what instructions
// mean.

#include <array>
#include <cstdint>
#include <stdexcept>
#include <string>
#include <vector>

namespace muster::check::ptx {

// Input that is cut short or malformed. The message says where and how.
struct damaged_input : std::runtime_error {
  using std::runtime_error::runtime_error;
};

enum class space { parameter, local, shared, global, constant };

// An address among a variable's initial bytes, as in `= generic(name) + 4`, or one byte of it, as in
// `0xFF00(name)`.
struct relocation {
  std::uint64_t offset = 0;
  int bytes = 8;
  int shift = 0;  // of the address to the right, in bits
  std::string symbol;
  std::int64_t addend = 0;
};

struct variable {
  std::string name;
  space where = space::global;
  std::uint64_t bytes = 0;  // 0 for `name[]` with no initialiser
  std::uint32_t alignment = 1;
  bool is_extern = false;
  bool is_visible = false;  // to other modules: .visible, .weak or .common
  bool is_managed = false;
  std::vector<std::uint8_t> initial;  // at most `bytes`; the rest is zero
  std::vector<relocation> relocations;
};

enum class form {
  reg,       // `index` into function::register_bits
  variable,  // `index` into function::variables, plus the offset `bits`
  symbol,    // `name` of a module's variable or function, plus the offset `bits`
  special,   // `name`, such as "%tid.x"
  label,     // `index` into function::body, which may be its size
  integer,   // `bits`
  f32,       // `bits`
  f64,       // `bits`; decimal literals too
  sink,      // _
  vector,    // {a, b}: `parts`
  pair,      // a|b: `parts`
  list,      // (a, b) in a call: `parts`; also the labels of a .branchtargets, in place of its name
  address,   // [parts[0] + bits], or a texture's [parts[0], parts[1], ...]
};

// NOLINTNEXTLINE(misc-no-recursion): copying one copies its parts, which nest three deep at most.
struct operand {
  form kind = form::sink;
  bool negated = false;  // !p, or -a in a video instruction
  std::uint32_t index = 0;
  std::uint64_t bits = 0;
  std::string name;  // for a register, its selector if it has one: "b0" in `%r1.b0`
  std::vector<operand> parts;
};

inline constexpr std::uint32_t no_position = 0;

// A place in the source. Inlined code has a chain of them, which ends at no_position.
struct position {
  std::uint32_t file = 0;  // into module::files
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::uint32_t inlined_at = no_position;  // always lower than this position's own index
  std::string function;                    // the inlined function's mangled name, or empty
};

struct instruction {
  std::string opcode;                  // "ld"
  std::vector<std::string> modifiers;  // "global", "L2::128B", "v2", "u32"
  std::vector<operand> operands;       // a call has (results), callee, (arguments): always those three
  operand guard;                       // a register, or the sink if there is none
  std::uint32_t position = no_position;
  bool has_unused_bytes = false;  // a pragma says so of a load, as of one that copies padding
};

struct function {
  std::string name;
  bool is_kernel = false;
  bool is_visible = false;
  std::vector<variable> variables;  // parameters, results, and all that the body declares in any scope
  std::vector<std::uint32_t> parameters;
  std::vector<std::uint32_t> results;
  std::vector<std::uint8_t> register_bits;  // the width of each register that is used; 1 for a predicate
  std::vector<instruction> body;
  std::uint32_t max_threads = 0;                    // the product of .maxntid, or 0
  std::array<std::uint32_t, 3> required_threads{};  // .reqntid, or zeros
  bool uses_clusters = false;
};

struct module {
  int target = 0;         // 90 for sm_90 and sm_90a
  bool is_debug = false;  // built with -G
  std::vector<variable> variables;
  std::vector<function> functions;  // those with a body
  std::vector<std::string> files;   // by their number in .file; empty where there is none
  std::vector<position> positions;  // [no_position] is a blank
};

}  // namespace muster::check::ptx
