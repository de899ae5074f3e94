// What atom and red leave in memory.

#include "check/machine/arithmetic/decoding.hpp"
#include "check/machine/arithmetic/floats.hpp"
#include "check/machine/arithmetic/integers.hpp"

namespace muster::check::operations {
namespace {

word exchange(settings /*how*/, word /*old*/, word operand) { return operand; }

word increment(settings how, word old, word limit) {
  return how.to().extend(old) >= how.to().extend(limit) ? 0 : old + 1;
}

word decrement(settings how, word old, word limit) {
  return how.to().extend(old) == 0 || how.to().extend(old) > how.to().extend(limit) ? limit : old - 1;
}

template <type Type>
word compare_and_swap(word old, word expected, word replacement) {
  return ((old ^ expected) & describe(Type).mask) == 0 ? replacement : old;
}

word add_singles(settings /*how*/, word old, word operand) {
  return bits_of(as<float>(old) + as<float>(operand));
}

// The adder beside global memory flushes an f32 that is subnormal.
word add_singles_flushing(settings how, word old, word operand) {
  return flushed(how.to(), add_singles(how, flushed(how.to(), old), flushed(how.to(), operand)));
}

word add_doubles(settings /*how*/, word old, word operand) {
  return with_last_nan(as<double>(old) + as<double>(operand), operand, old);
}

// The adder beside global memory doesn't quiet a NaN.
word add_doubles_keeping_nan(settings how, word old, word operand) {
  if (is_nan(how.to(), operand)) return operand;
  return is_nan(how.to(), old) ? old : add_doubles(how, old, operand);
}

word add_halves(settings how, word old, word operand) {
  return rounded(how.to(), value_of(how.to(), old) + value_of(how.to(), operand));
}

template <auto Operation, type Type>
word of_type(word old, word operand, word /*replacement*/) {
  settings how;
  how.first_type = Type;
  return Operation(how, old, operand);
}

// Null unless the instruction's type is among `Types`.
template <auto Operation, type... Types>
atomic_function for_types(const spelling& text) {
  atomic_function found = nullptr;
  ((found = text.is(Types) ? of_type<Operation, Types> : found), ...);
  return found;
}

template <auto Operation>
atomic_function for_integers(const spelling& text) {
  return for_types<Operation, type::u32, type::s32, type::u64, type::s64>(text);
}

template <auto Operation>
atomic_function for_bits(const spelling& text) {
  return for_types<Operation, type::b32, type::b64>(text);
}

atomic_function find_addition(const spelling& text, bool in_shared_memory) {
  if (text.is(type::f64)) {
    return in_shared_memory ? of_type<add_doubles, type::f64> : of_type<add_doubles_keeping_nan, type::f64>;
  }
  if (text.is(type::f32)) {
    return in_shared_memory ? of_type<add_singles, type::f32> : of_type<add_singles_flushing, type::f32>;
  }
  if (!text.how.to().is_float()) return for_integers<add>(text);
  if (text.how.to().count == 1) return for_types<add_halves, type::f16, type::bf16>(text);
  return for_types<both_halves<add_halves, word, word>, type::f16x2, type::bf16x2>(text);
}

atomic_function find_compare_and_swap(const spelling& text) {
  if (text.is(type::b16)) return compare_and_swap<type::b16>;
  if (text.is(type::b32)) return compare_and_swap<type::b32>;
  return text.is(type::b64) ? compare_and_swap<type::b64> : nullptr;
}

}  // namespace
}  // namespace muster::check::operations

namespace muster::check {

atomic_function find_atomic(const ptx::instruction& instruction, bool in_shared_memory) {
  using namespace operations;
  spelling text(instruction);
  if (text.types.size() != 1) return nullptr;
  if (text.take("add")) return find_addition(text, in_shared_memory);
  if (text.take("cas")) return find_compare_and_swap(text);
  if (text.take("min")) return for_integers<integer_extreme<false>>(text);
  if (text.take("max")) return for_integers<integer_extreme<true>>(text);
  if (text.take("inc")) return for_types<increment, type::u32>(text);
  if (text.take("dec")) return for_types<decrement, type::u32>(text);
  if (text.take("and")) return for_bits<bitwise_and>(text);
  if (text.take("or")) return for_bits<bitwise_or>(text);
  if (text.take("xor")) return for_bits<bitwise_xor>(text);
  return text.take("exch") ? for_bits<exchange>(text) : nullptr;
}

}  // namespace muster::check
