#include "check/ptx/declarations.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include "check/ptx/constants.hpp"

namespace muster::check::ptx {
namespace {

constexpr std::uint64_t largest_variable = std::uint64_t{1} << 40;
constexpr std::size_t most_dimensions = 16;

struct named_type {
  std::string_view name;
  std::uint8_t bits;
};

// The opaque types are handles.
constexpr auto types = std::to_array<named_type>(
    {{".b32", 32},  {".b64", 64},    {".pred", 1},    {".b8", 8},       {".b16", 16},       {".b128", 128},
     {".u8", 8},    {".u16", 16},    {".u32", 32},    {".u64", 64},     {".s8", 8},         {".s16", 16},
     {".s32", 32},  {".s64", 64},    {".f16", 16},    {".f16x2", 32},   {".f32", 32},       {".f64", 64},
     {".bf16", 16}, {".bf16x2", 32}, {".texref", 64}, {".surfref", 64}, {".samplerref", 64}});

std::uint32_t parse_alignment(lexer& tokens) {
  const std::uint32_t alignment = parse_count(tokens);
  if (!std::has_single_bit(alignment)) tokens.fail("an alignment must be a power of two");
  return alignment;
}

// `.ptr .global .align 16` describes what a parameter points to, not the parameter.
void skip_pointer_attributes(lexer& tokens) {
  if (space_named(tokens.peek().text)) tokens.take();
  if (tokens.accept(".align")) parse_alignment(tokens);
}

void parse_type(lexer& tokens, element_type& type) {
  const std::string_view name = tokens.take();
  if (name == ".v2" || name == ".v4" || name == ".v8") {
    type.lanes = static_cast<std::uint8_t>(name.back() - '0');
    return;
  }
  const auto* const found = std::ranges::find(types, name, &named_type::name);
  if (found == types.end()) tokens.fail_at(name, "unknown type");
  if (type.bits != 0) tokens.fail_at(name, "a second type");
  type.bits = found->bits;
  type.is_float = name == ".f32" || name == ".f64";
}

// Writes an initialiser into its variable.
class initialiser {
 public:
  initialiser(lexer& tokens, element_type type, variable& target)
      : tokens_(tokens), type_(type), target_(target) {}

  // `sizes` has the bytes of this object, of its elements, and so on down to a scalar's. Returns how many
  // bytes the elements that were given take.
  // NOLINTNEXTLINE(misc-no-recursion): most_dimensions bounds it.
  std::uint64_t parse(std::span<const std::uint64_t> sizes, std::uint64_t offset) {
    if (sizes.size() == 1) {
      parse_scalar(offset);
      return sizes[0];
    }
    tokens_.expect("{");
    std::uint64_t filled = 0;
    while (!tokens_.accept("}")) {
      if (filled > 0) tokens_.expect(",");
      if (filled + sizes[1] > sizes[0]) tokens_.fail("too many initialisers");
      parse(sizes.subspan(1), offset + filled);
      filled += sizes[1];
    }
    return filled;
  }

 private:
  [[nodiscard]] bool at_address() const { return tokens_.at(token_kind::word) && !tokens_.at("WARP_SZ"); }

  void parse_scalar(std::uint64_t offset) {
    const int bytes = type_.bits / 8;
    if (offset + bytes > target_.initial.size()) {
      tokens_.count_expansion(offset + bytes - target_.initial.size());
      target_.initial.resize(offset + bytes);
    }
    std::uint64_t bits = 0;
    if (at_address()) {
      parse_address({.offset = offset, .bytes = std::min(bytes, 8), .symbol = {}});
    } else {
      const constant value = parse_constant(tokens_);
      bits = tokens_.accept("(") ? parse_masked(value.bits, offset) : convert(value);
    }
    std::memcpy(&target_.initial[offset], &bits, std::min(bytes, 8));
  }

  void parse_address(relocation place) {
    place.symbol = tokens_.take();
    if (place.symbol == "generic" && tokens_.accept("(")) {
      place.symbol = tokens_.take_name();
      tokens_.expect(")");
    }
    place.addend = static_cast<std::int64_t>(parse_offset(tokens_));
    target_.relocations.push_back(std::move(place));
  }

  // One byte of an address or an integer: packed structures hold their pointers so.
  std::uint64_t parse_masked(std::uint64_t mask, std::uint64_t offset) {
    const int shift = std::countr_zero(mask);
    if (mask == 0 || shift % 8 != 0 || mask >> shift != 0xFF) tokens_.fail("a mask must pick one byte");
    std::uint64_t bits = 0;
    if (at_address())
      parse_address({.offset = offset, .bytes = 1, .shift = shift, .symbol = {}});
    else
      bits = (parse_integer(tokens_) & mask) >> shift;
    tokens_.expect(")");
    return bits;
  }

  [[nodiscard]] std::uint64_t convert(const constant& value) const {
    const form wanted = type_.bits == 32 ? form::f32 : form::f64;
    if (value.kind == form::integer && !type_.is_float) return value.bits;
    if (type_.bits != 32 && type_.bits != 64) tokens_.fail("a floating-point initialiser for an integer");
    if (value.kind == wanted) return value.bits;
    if (wanted == form::f32) return std::bit_cast<std::uint32_t>(static_cast<float>(as_double(value)));
    return std::bit_cast<std::uint64_t>(as_double(value));
  }

  lexer& tokens_;
  element_type type_;
  variable& target_;
};

// Outermost first, with a vector's lanes last. Only the first may be 0, for `[]`.
std::vector<std::uint64_t> parse_dimensions(lexer& tokens, element_type type) {
  std::vector<std::uint64_t> dimensions;
  while (tokens.accept("[")) {
    const std::uint64_t extent = tokens.at("]") ? 0 : parse_integer(tokens);
    if (extent == 0 && !dimensions.empty()) tokens.fail("only the first dimension may be empty");
    if (dimensions.size() == most_dimensions) tokens.fail("too many dimensions");
    tokens.expect("]");
    dimensions.push_back(extent);
  }
  if (type.lanes > 1) dimensions.push_back(type.lanes);
  return dimensions;
}

// The bytes of the whole array, of its elements, and so on down to a scalar's.
std::vector<std::uint64_t> parse_sizes(lexer& tokens, element_type type) {
  std::vector<std::uint64_t> sizes = parse_dimensions(tokens, type);
  sizes.push_back(type.bits / 8);
  for (std::size_t level = sizes.size() - 1; level > 0; --level) {
    if (sizes[level - 1] > largest_variable / sizes[level]) tokens.fail("a variable is too large");
    sizes[level - 1] *= sizes[level];
  }
  return sizes;
}

}  // namespace

std::optional<space> space_named(std::string_view directive) {
  if (directive == ".param") return space::parameter;
  if (directive == ".local") return space::local;
  if (directive == ".shared") return space::shared;
  if (directive == ".global") return space::global;
  if (directive == ".const") return space::constant;
  return std::nullopt;
}

bool parse_attributes(lexer& tokens) {
  bool is_managed = false;
  tokens.expect("(");
  do {
    if (tokens.accept(".managed")) {
      is_managed = true;
    } else {
      tokens.expect(".unified");
      tokens.expect("(");
      parse_integer(tokens);
      tokens.expect(",");
      parse_integer(tokens);
      tokens.expect(")");
    }
  } while (tokens.accept(","));
  tokens.expect(")");
  return is_managed;
}

specifiers parse_specifiers(lexer& tokens) {
  specifiers common;
  while (tokens.at(token_kind::dotted)) {
    if (tokens.accept(".align"))
      common.alignment = parse_alignment(tokens);
    else if (tokens.accept(".attribute"))
      common.is_managed = parse_attributes(tokens);
    else if (tokens.accept(".ptr"))
      skip_pointer_attributes(tokens);
    else
      parse_type(tokens, common.type);
  }
  if (common.type.bits == 0) tokens.fail_expecting("a type");
  return common;
}

variable parse_variable(lexer& tokens, space where, const specifiers& common) {
  if (common.type.bits == 1) tokens.fail("only a register can be a predicate");
  variable result;
  result.name = tokens.take_name();
  result.where = where;
  result.is_managed = common.is_managed;
  result.alignment = common.alignment != 0 ? common.alignment : common.type.bits / 8 * common.type.lanes;
  std::vector<std::uint64_t> sizes = parse_sizes(tokens, common.type);
  result.bytes = sizes[0];
  if (!tokens.accept("=")) return result;

  if (where != space::global && where != space::constant)
    tokens.fail("only global and constant variables have initialisers");
  if (result.bytes == 0) sizes[0] = largest_variable;
  const std::uint64_t filled = initialiser(tokens, common.type, result).parse(sizes, 0);
  if (result.bytes == 0) result.bytes = filled;
  return result;
}

}  // namespace muster::check::ptx
