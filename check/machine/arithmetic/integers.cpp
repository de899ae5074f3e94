// Sums, products and quotients of integers.

#include "check/machine/arithmetic/integers.hpp"

#include "check/machine/arithmetic/decoding.hpp"

namespace muster::check::operations {
namespace {

using binary = word (*)(settings, word, word);
using word_and_carry = std::array<word, 2>;

word subtract(settings how, word a, word b) { return (a - b) & how.to().mask; }
word negate(settings how, word a) { return subtract(how, 0, a); }

word absolute(settings how, word a) { return (how.to().number(a) < 0 ? -a : a) & how.to().mask; }

template <int Sign>
word saturating_sum(settings how, word a, word b) {
  const number_type& number = how.to();
  return saturate(number, number.number(a) + Sign * number.number(b)) & number.mask;
}

word low_product(settings how, word a, word b) { return (a * b) & how.to().mask; }
word wide_product(settings how, word a, word b) { return how.to().extend(a) * how.to().extend(b); }
word wide_product_plus(settings how, word a, word b, word c) { return wide_product(how, a, b) + c; }

// Of at most 32 bits.
word narrow_high_product(settings how, word a, word b) {
  return (wide_product(how, a, b) >> how.to().bits) & how.to().mask;
}

word high_product(settings how, word a, word b) {
  const number_type& number = how.to();
  if (number.bits < 64) return narrow_high_product(how, a, b);
  const auto high = static_cast<word>((static_cast<__uint128_t>(a) * b) >> 64);
  // Read as unsigned, a negative factor is 2^64 too great.
  return high - (b & mask_if((a & number.sign_bit) != 0)) - (a & mask_if((b & number.sign_bit) != 0));
}

template <unsigned Shift>
word product_of_24_bits(settings how, word a, word b) {
  const number_type factor("", how.to().kind, 24);
  return ((factor.extend(a) * factor.extend(b)) >> Shift) & how.to().mask;
}

template <binary Product, binary Sum = add>
word product_plus(settings how, word a, word b, word c) {
  return Sum(how, Product(how, a, b), c);
}

word_and_carry add_carrying(settings how, word a, word b, word carry) {
  const number_type& number = how.to();
  const word sum = (a + b + (carry & 1)) & number.mask;
  return {sum, (((a & b) | ((a | b) & ~sum)) >> (number.bits - 1)) & 1};
}

// As in the hardware, a subtraction adds the complement, so its flag is set when there is no borrow.
word_and_carry subtract_carrying(settings how, word a, word b, word carry) {
  return add_carrying(how, a, ~b, carry);
}

template <binary Product>
word_and_carry product_carrying(settings how, word a, word b, word c, word carry) {
  return add_carrying(how, Product(how, a, b), c, carry);
}

template <auto Carrying, word Carry, class... Words>
word_and_carry start_of_chain(settings how, Words... sources) {
  return Carrying(how, sources..., Carry);
}

template <auto Carrying, class... Words>
word end_of_chain(settings how, Words... sources) {
  return Carrying(how, sources...)[0];
}

// `Words` are the sources other than the flag, and `Carry` stands in for a flag that isn't read.
template <auto Carrying, word Carry, class... Words>
meaning link_of_chain(bool reads, bool writes) {
  loop lanes = plain<Carrying>;
  if (!reads) lanes = plain<start_of_chain<Carrying, Carry, Words...>>;
  if (!writes) lanes = plain<end_of_chain<Carrying, Words..., word>>;
  return {.lanes = lanes, .reads_carry = reads, .writes_carry = writes};
}

word distance_plus(settings how, word a, word b, word c) {
  return add(how, integer_extreme<true>(how, a, b) - integer_extreme<false>(how, a, b), c);
}

word divide(settings how, word a, word b) {
  const number_type& number = how.to();
  if (number.extend(b) == 0) return number.mask;
  if (!number.is_signed()) return number.extend(a) / number.extend(b);
  if (number.number(b) == -1) return negate(how, a);  // the host would trap on the lowest value
  return (number.number(a) / number.number(b)) & number.mask;
}

word remainder(settings how, word a, word b) {
  if (how.to().extend(b) == 0) return how.to().mask;
  return subtract(how, a, divide(how, a, b) * b);
}

template <bool Greatest>
word rectified_extreme(settings how, word a, word b) {
  return integer_extreme<true>(how, integer_extreme<Greatest>(how, a, b), 0);
}

// dp4a and dp2a: `Terms` parts of a, times as many bytes of b from byte `variant` on.
template <unsigned Terms>
word dot_product_plus(settings how, word a, word b, word c) {
  const number_type left("", how.to().kind, 32 / Terms);
  const number_type right("", how.from().kind, 8);
  for (unsigned term = 0; term < Terms; ++term)
    c += left.element(a, term) * right.element(b, how.variant + term);
  return c & how.to().mask;
}

bool take_saturation(spelling& text) { return text.is(type::s32) && text.take("sat"); }

meaning decode_add(spelling& text) {
  const bool writes_carry = text.how.to().bits >= 32 && text.take("cc");
  if (writes_carry || text.is("addc")) {
    return link_of_chain<add_carrying, 0, word, word>(text.is("addc"), writes_carry);
  }
  if (take_saturation(text)) return {plain<saturating_sum<1>>};
  return {vectorised_elements<add>(text.how), spread::upward};
}

meaning decode_subtract(spelling& text) {
  const bool writes_carry = text.how.to().bits >= 32 && text.take("cc");
  if (writes_carry || text.is("subc")) {
    return link_of_chain<subtract_carrying, 1, word, word>(text.is("subc"), writes_carry);
  }
  if (take_saturation(text)) return {plain<saturating_sum<-1>>};
  return {vectorised<subtract>(), spread::upward};
}

meaning decode_multiply(spelling& text) {
  const bool is_narrow = text.how.to().bits < 64;
  if (text.take("lo")) return {vectorised<low_product>(), spread::upward};
  if (text.take("hi")) return {is_narrow ? vectorised<narrow_high_product>() : plain<high_product>};
  if (is_narrow && text.take("wide")) return {vectorised<wide_product>(), spread::upward};
  return {};
}

meaning decode_multiply_add(spelling& text) {
  const unsigned bits = text.how.to().bits;
  const bool reads_carry = text.is("madc");
  const bool writes_carry = text.take("cc");
  const bool carries = reads_carry || writes_carry;
  if (text.take("lo")) {
    if (!carries) return {vectorised<product_plus<low_product>>(), spread::upward};
    return link_of_chain<product_carrying<low_product>, 0, word, word, word>(reads_carry, writes_carry);
  }
  if (text.take("hi")) {
    if (carries) {
      return link_of_chain<product_carrying<high_product>, 0, word, word, word>(reads_carry, writes_carry);
    }
    if (take_saturation(text)) return {plain<product_plus<high_product, saturating_sum<1>>>};
    return {plain<product_plus<high_product>>};
  }
  if (carries || bits == 64 || !text.take("wide")) return {};
  const source_type addend{static_cast<std::uint8_t>(2 * bits)};
  return {vectorised<wide_product_plus>(), spread::upward, {usual_source, usual_source, addend}};
}

meaning decode_multiply_24(spelling& text) {
  if (text.take("lo")) return {vectorised<product_of_24_bits<0>>(), spread::upward};
  return text.take("hi") ? meaning{plain<product_of_24_bits<16>>} : meaning{};
}

meaning decode_multiply_add_24(spelling& text) {
  if (text.take("lo")) return {plain<product_plus<product_of_24_bits<0>>>, spread::upward};
  if (!text.take("hi")) return {};
  if (take_saturation(text)) return {plain<product_plus<product_of_24_bits<16>, saturating_sum<1>>>};
  return {plain<product_plus<product_of_24_bits<16>>>};
}

template <bool Greatest>
meaning decode_extreme(spelling& text) {
  if (text.how.to().is_signed() && text.take("relu"))
    return {plain_elements<rectified_extreme<Greatest>>(text.how)};
  return {vectorised_elements<integer_extreme<Greatest>>(text.how)};
}

meaning decode_two_way_dot_product(spelling& text) {
  const auto half = text.take_one_of({"lo", "hi"});
  if (!half) return {};
  text.how.variant = 2 * *half;
  return {plain<dot_product_plus<2>>};
}

constexpr auto opcodes = std::to_array<opcode>({
    {"add", domain::packed_integers, decode_add},
    {"addc", domain::integers, decode_add},
    {"sub", domain::integers, decode_subtract},
    {"subc", domain::integers, decode_subtract},
    {"mul", domain::integers, decode_multiply},
    {"mad", domain::integers, decode_multiply_add},
    {"madc", domain::integers, decode_multiply_add},
    {"mul24", domain::word32, decode_multiply_24},
    {"mad24", domain::word32, decode_multiply_add_24},
    {"sad", domain::integers, common<distance_plus>},
    {"div", domain::integers, rare<divide>},
    {"rem", domain::integers, rare<remainder>},
    {"abs", domain::integers, common<absolute>},
    {"neg", domain::integers, common<negate, spread::upward>},
    {"min", domain::packed_integers, decode_extreme<false>},
    {"max", domain::packed_integers, decode_extreme<true>},
    {"dp4a", domain::word32, rare<dot_product_plus<4>>, 2},
    {"dp2a", domain::word32, decode_two_way_dot_product, 2},
});

}  // namespace

std::span<const opcode> integer_opcodes() { return opcodes; }

}  // namespace muster::check::operations
