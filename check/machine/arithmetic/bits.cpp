// Logic, shifts, bit fields and moves.

#include "check/machine/arithmetic/decoding.hpp"
#include "check/machine/arithmetic/integers.hpp"

namespace muster::check::operations {
namespace {

constexpr word low_32 = 0xFFFFFFFF;
constexpr word not_found = low_32;

word bitwise_not(settings how, word a) { return ~a & how.to().mask; }
word logical_not(settings how, word a) { return (a & how.to().mask) == 0 ? 1 : 0; }

word look_up(settings /*how*/, word a, word b, word c, word table) {
  const auto entry = [=](unsigned index) { return -((table >> index) & 1); };
  const auto by_c = [=](unsigned index) { return blend(c, entry(index + 1), entry(index)); };
  return blend(a, blend(b, by_c(6), by_c(4)), blend(b, by_c(2), by_c(0))) & low_32;
}

template <auto Combine>
std::array<word, 2> look_up_and_test(settings how, word a, word b, word c, word table, word predicate) {
  const word value = look_up(how, a, b, c, table);
  return {value, Combine(how, value != 0 ? 1 : 0, predicate & 1)};
}

// All ones if a shift by `count` leaves anything of a word.
word mask_of_short_shift(word count) { return mask_if((count & low_32 & ~word{63}) == 0); }

word shift_left(settings how, word a, word count) {
  return (a << (count & 63)) & mask_of_short_shift(count) & how.to().mask;
}

// Complementing a negative value before and after makes a logical shift an arithmetic one.
word shift_right(settings how, word a, word count) {
  const number_type& number = how.to();
  const word fill = mask_if((a & number.sign_bit) != 0) & number.mask;
  return ((((a & number.mask) ^ fill) >> (count & 63)) & mask_of_short_shift(count)) ^ fill;
}

constexpr unsigned clamps = 1;

// A count from 0 to 32, as .clamp or .wrap makes it.
word limited(settings how, word count) {
  const word excess = low_32 & ~word{31} & mask_if(how.has(clamps));
  return (count & excess) == 0 ? count & 31 : 32;
}

word joined(word low, word high) { return (high << 32) | (low & low_32); }

word funnel_left(settings how, word low, word high, word count) {
  return (joined(low, high) << limited(how, count)) >> 32;
}

word funnel_right(settings how, word low, word high, word count) {
  return (joined(low, high) >> limited(how, count)) & low_32;
}

word bit_mask(settings how, word start, word length) {
  return (low_bits(limited(how, length)) << limited(how, start)) & low_32;
}

word extend_low_bits(settings how, word a, word length) {
  const word bits = limited(how, length);
  return bits == 0 ? 0 : number_type("", how.to().kind, bits).extend(a) & low_32;
}

// The manual says that only the low byte of a field's start or length counts. With 64 bits the GPU reads it
// all.
word field_count(settings how, word count) { return count & (how.to().bits == 64 ? low_32 : 0xFF); }

// How many bits of the type a field leaves unused.
word spare_bits(settings how, word length) {
  const word bits = field_count(how, length);
  return (how.to().bits - bits) & mask_if_less(bits, how.to().bits);
}

word extract_field(settings how, word a, word start, word length) {
  const word spare = spare_bits(how, length);
  return shift_right(how, shift_left(how, shift_right(how, a, field_count(how, start)), spare), spare);
}

// Flips the bits that differ within the field.
word insert_field(settings how, word field, word into, word start, word length) {
  const word shift = field_count(how, start);
  const word spare = spare_bits(how, length);
  const word differences = field ^ shift_right(how, into, shift);
  return (into & how.to().mask) ^
         shift_left(how, shift_right(how, shift_left(how, differences, spare), spare), shift);
}

word permute(settings /*how*/, word a, word b, word selectors) {
  const word bytes = joined(a, b);
  const auto pick = [=](unsigned place) {
    const word selector = selectors >> (4 * place);
    const word byte = (bytes >> ((selector & 7) << 3)) & 0xFF;
    const word copies_sign = -((selector >> 3) & 1);
    return (blend(copies_sign, -(byte >> 7), byte) & 0xFF) << (8 * place);
  };
  return pick(0) | pick(1) | pick(2) | pick(3);
}

word permute_by_mode(settings how, word a, word b, word selector) {
  static constexpr std::array<std::array<std::uint16_t, 4>, 6> selectors{{
      {0x3210, 0x4321, 0x5432, 0x6543},  // f4e
      {0x5670, 0x6701, 0x7012, 0x0123},  // b4e
      {0x0000, 0x1111, 0x2222, 0x3333},  // rc8
      {0x3210, 0x3211, 0x3222, 0x3333},  // ecl
      {0x0000, 0x1110, 0x2210, 0x3210},  // ecr
      {0x1010, 0x3232, 0x1010, 0x3232},  // rc16
  }};
  return permute(how, a, b, selectors[how.variant][selector & 3]);
}

word count_ones(settings how, word a) { return std::popcount(a & how.to().mask); }
word leading_zeros(settings how, word a) { return how.to().bits - std::bit_width(a & how.to().mask); }

word reverse(settings how, word a) {
  constexpr word nibbles = 0x0F0F0F0F0F0F0F0F;
  constexpr word pairs = 0x3333333333333333;
  constexpr word singles = 0x5555555555555555;
  a = __builtin_bswap64(a);
  a = blend(nibbles, a >> 4, a << 4);
  a = blend(pairs, a >> 2, a << 2);
  return blend(singles, a >> 1, a << 1) >> (64 - how.to().bits);
}

// The highest bit that isn't a copy of the sign.
template <bool FromTop>
word find_highest(settings how, word a) {
  const number_type& number = how.to();
  const word zeros = leading_zeros(how, (a & number.sign_bit) != 0 ? ~a : a);
  if (zeros == number.bits) return not_found;
  return FromTop ? zeros : number.bits - 1 - zeros;
}

word find_nth_one(settings /*how*/, word ones, word base, word offset) {
  const std::int64_t nth = describe(type::s32).number(offset);
  word place = base & low_32;
  if (nth == 0) return place < 32 && has_lane(ones, place) ? place : not_found;
  const std::int64_t step = nth > 0 ? 1 : -1;
  for (std::int64_t seen = 0; place < 32; place += step) {
    if (has_lane(ones, place)) seen += step;
    if (seen == nth) return place;
  }
  return not_found;
}

word copy(settings how, word a) { return a & how.to().mask; }

template <class... Words>
word pack(settings how, Words... parts) {
  const unsigned bits = how.to().bits / sizeof...(Words);
  word whole = 0;
  unsigned shift = 0;
  ((whole |= (parts & low_bits(bits)) << shift, shift += bits), ...);
  return whole;
}

template <unsigned Parts>
std::array<word, Parts> unpack(settings how, word whole) {
  const unsigned bits = how.to().bits / Parts;
  std::array<word, Parts> parts{};
  for (unsigned index = 0; index < Parts; ++index) parts[index] = (whole >> (index * bits)) & low_bits(bits);
  return parts;
}

meaning decode_move(spelling& text) {
  const std::size_t results = text.width_of_operand(0);
  const std::size_t sources = text.width_of_operand(1);
  if (results == 2) return {vectorised<unpack<2>>(), spread::moved};
  if (results == 4) return {plain<unpack<4>>, spread::moved};
  if (sources != 2 && sources != 4) return {vectorised<copy>(), spread::moved};
  meaning packs{sources == 2 ? vectorised<pack<word, word>>() : plain<pack<word, word, word, word>>,
                spread::moved};
  source_type part{static_cast<std::uint8_t>(text.how.to().bits / sources)};
  packs.sources.fill(part);
  return packs;
}

meaning decode_look_up(spelling& text) {
  constexpr std::array sources{usual_source, usual_source, usual_source, usual_source, predicate_source};
  if (text.take("and")) return {plain<look_up_and_test<bitwise_and>>, spread::everywhere, sources};
  if (text.take("or")) return {plain<look_up_and_test<bitwise_or>>, spread::everywhere, sources};
  return {vectorised<look_up>(), spread::in_place};
}

template <auto Shift>
meaning decode_shift(spelling& /*text*/) {
  return {vectorised<Shift>(), spread::moved, {usual_source, steering_source}};
}

bool take_limit(spelling& text) {
  text.take_flag("clamp", clamps);
  return text.how.has(clamps) || text.take("wrap");
}

meaning decode_funnel(spelling& text) {
  const auto direction = text.take_one_of({"l", "r"});
  if (!direction || !take_limit(text)) return {};
  return {*direction == 0 ? vectorised<funnel_left>() : vectorised<funnel_right>(),
          spread::moved,
          {usual_source, usual_source, steering_source}};
}

meaning decode_bit_mask(spelling& text) { return take_limit(text) ? meaning{plain<bit_mask>} : meaning{}; }

meaning decode_extend(spelling& text) {
  if (!take_limit(text)) return {};
  return {plain<extend_low_bits>, spread::moved, {usual_source, steering_source}};
}

meaning decode_extract(spelling& /*text*/) {
  return {vectorised<extract_field>(), spread::moved, {usual_source, steering_source, steering_source}};
}

meaning decode_insert(spelling& /*text*/) {
  return {vectorised<insert_field>(),
          spread::moved,
          {usual_source, usual_source, steering_source, steering_source}};
}

meaning decode_permute(spelling& text) {
  const auto mode = text.take_one_of({"f4e", "b4e", "rc8", "ecl", "ecr", "rc16"});
  text.how.variant = mode.value_or(0);
  const source_type selector{static_cast<std::uint8_t>(mode ? 2 : 16), literal::integer, true};
  return {mode ? plain<permute_by_mode> : vectorised<permute>(),
          spread::moved,
          {usual_source, usual_source, selector}};
}

meaning decode_find_highest(spelling& text) {
  return {text.take("shiftamt") ? plain<find_highest<true>> : plain<find_highest<false>>};
}

constexpr auto opcodes = std::to_array<opcode>({
    {"mov", domain::registers, decode_move},
    {"mov", domain::logic, common<copy, spread::moved>},
    {"and", domain::logic, common<bitwise_and, spread::bit_and>},
    {"or", domain::logic, common<bitwise_or, spread::bit_or>},
    {"xor", domain::logic, common<bitwise_xor, spread::in_place>},
    {"not", domain::logic, common<bitwise_not, spread::in_place>},
    {"cnot", domain::bits, rare<logical_not>},
    {"lop3", domain::word32, decode_look_up},
    {"shl", domain::bits, decode_shift<shift_left>},
    {"shr", domain::bits, decode_shift<shift_right>},
    {"shr", domain::integers, decode_shift<shift_right>},
    {"shf", domain::word32, decode_funnel},
    {"bmsk", domain::word32, decode_bit_mask},
    {"szext", domain::word32, decode_extend},
    {"bfe", domain::integers, decode_extract},
    {"bfi", domain::bits, decode_insert},
    {"prmt", domain::word32, decode_permute},
    {"popc", domain::bits, common<count_ones>},
    {"clz", domain::bits, rare<leading_zeros>},
    {"brev", domain::bits, rare<reverse, spread::moved>},
    {"bfind", domain::integers, decode_find_highest},
    {"fns", domain::word32, rare<find_nth_one>},
});

}  // namespace

std::span<const opcode> bit_opcodes() { return opcodes; }

}  // namespace muster::check::operations
