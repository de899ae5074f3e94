// Comparisons, tests and choices, and what else only looks at a float's sign or order.

#include "check/machine/arithmetic/comparisons.hpp"

#include "check/machine/arithmetic/floats.hpp"

namespace muster::check::operations {

bool take_comparison(spelling& text) {
  // Each is in the place that its set of outcomes numbers, counting from 1.
  auto place = text.take_one_of({"lt", "eq", "le", "gt", "ne", "ge"});
  if (!place && text.how.from().is_float()) {
    place = text.take_one_of(
        {"lt", "eq", "le", "gt", "ne", "ge", "num", "nan", "ltu", "equ", "leu", "gtu", "neu", "geu"});
  } else if (!place && !text.how.from().is_signed()) {
    place = text.take_one_of({"lo", "eq", "ls", "hi", "ne", "hs"});
  }
  if (place) text.how.variant |= *place + 1;
  return place.has_value();
}

namespace {

// Above the outcomes lies the truth table of .and, .or or .xor.
constexpr unsigned truth_table_shift = 4;

word compare_integers(settings how, word a, word b) {
  return accepts(how, how.from().rank(a), how.from().rank(b));
}

word compare_floats(settings how, word a, word b) {
  const number_type& format = how.from();
  const auto rank = [&](word bits) {  // with both zeros at 0
    return float_rank(format, flushed(format, bits, how.flushes)) - mask_if_negative(format, bits);
  };
  const word either_is_nan = mask_if_nan(format, a) | mask_if_nan(format, b);
  return blend(either_is_nan, (how.variant / unordered) & 1, accepts(how, rank(a), rank(b)));
}

word compare(settings how, word a, word b) {
  return how.from().is_float() ? compare_floats(how, a, b) : compare_integers(how, a, b);
}

word combined(settings /*how*/, word outcome) { return outcome; }

word combined(settings how, word outcome, word predicate) {
  return (how.variant >> (truth_table_shift + 2 * outcome + (predicate & 1))) & 1;
}

// `Predicate` is the third source, or nothing.
template <class... Predicate>
word set_predicate(settings how, word a, word b, Predicate... predicate) {
  return combined(how, compare(how, a, b), predicate...);
}

// The second is for the upper elements of a packed type, or else for the opposite comparison.
template <class... Predicate>
std::array<word, 2> set_predicates(settings how, word a, word b, Predicate... predicate) {
  const word first = compare(how, a, b);
  const word second = how.from().count == 2 ? compare(how, a >> 16, b >> 16) : first ^ 1;
  return {combined(how, first, predicate...), combined(how, second, predicate...)};
}

template <class... Predicate>
word set_value(settings how, word a, word b, Predicate... predicate) {
  const word truth = how.to().is_float() ? one(how.to()) : how.to().mask;
  if (how.from().count == 1) return truth * set_predicate(how, a, b, predicate...);
  const auto [low, high] = set_predicates(how, a, b, predicate...);
  return (truth & 0xFFFF) * (low | (high << 16));
}

bool take_combination(spelling& text) {
  static constexpr std::array truth_tables{0b1000U, 0b1110U, 0b0110U};
  const auto which = text.take_one_of({"and", "or", "xor"});
  if (which) text.how.variant |= truth_tables[*which] << truth_table_shift;
  return which.has_value();
}

bool take_comparison_and_flushing(spelling& text) {
  text.how.flushes = text.how.from().is_float() && text.take("ftz");
  return take_comparison(text);
}

constexpr std::array<source_type, most_sources> two_and_a_predicate{usual_source, usual_source,
                                                                    predicate_source};

meaning decode_set_predicate(spelling& text) {
  if (!take_comparison_and_flushing(text)) return {};
  const bool sets_two = text.width_of_operand(0) == 2;
  if (take_combination(text)) {
    return {sets_two ? plain<set_predicates<word>> : plain<set_predicate<word>>, spread::everywhere,
            two_and_a_predicate};
  }
  if (sets_two) return {plain<set_predicates<>>};
  if (text.how.from().is_float()) return {vectorised<compare_floats>()};
  const bool tests_equality = text.how.variant == equal || text.how.variant == (less | greater);
  return {vectorised<compare_integers>(), tests_equality ? spread::equality : spread::everywhere};
}

meaning decode_set(spelling& text) {
  if (!take_comparison_and_flushing(text)) return {};
  return {take_combination(text) ? plain<set_value<word>> : plain<set_value<>>, spread::everywhere,
          two_and_a_predicate};
}

word choose(settings how, word a, word b, word predicate) {
  return blend(-(predicate & 1), a, b) & how.to().mask;
}

meaning decode_choose(spelling& /*text*/) {
  return {vectorised<choose>(), spread::choice, two_and_a_predicate};
}

word choose_by_sign(settings how, word a, word b, word c) { return choose(how, a, b, compare(how, c, 0)); }

meaning decode_choose_by_sign(spelling& text) {
  text.how.flushes = text.is(type::f32) && text.take("ftz");
  text.how.variant = greater | equal;
  const source_type chosen = source_of(text.how.to());
  return {plain<choose_by_sign>, spread::everywhere, {chosen, chosen, usual_source}};
}

// The answers are in the order of decode_test's modifiers.
word test(settings how, word a) {
  const number_type& format = how.to();
  const word size = magnitude(format, a);
  const bool is_subnormal = size != 0 && size < format.least_normal;
  const std::array answers{
      size<format.infinity, size == format.infinity, size <= format.infinity, size> format.infinity,
      size < format.infinity && !is_subnormal,  // zeros count as normal
      is_subnormal};
  return answers[how.variant] ? 1 : 0;
}

meaning decode_test(spelling& text) {
  const auto question =
      text.take_one_of({"finite", "infinite", "number", "notanumber", "normal", "subnormal"});
  if (!question) return {};
  text.how.variant = *question;
  return {plain<test>};
}

word passed_on(const number_type& format, word nan) {
  return blend(mask_if(format.bits == 64), quieted(format, nan), canonical_nan(format));
}

template <bool Negates>
word change_sign(settings how, word a) {
  const number_type& format = how.to();
  const word changed = Negates ? (a ^ format.top_bit) & format.mask : magnitude(format, a);
  return blend(mask_if_nan(format, a), passed_on(format, a), flushed(format, changed, how.flushes));
}

template <bool Negates>
meaning decode_change_sign(spelling& text) {
  text.how.flushes = text.take("ftz");
  return {vectorised_elements<change_sign<Negates>>(text.how)};
}

word copy_sign(settings how, word sign, word size) {
  return (sign & how.to().top_bit) | magnitude(how.to(), size);
}

constexpr unsigned keeps_nan = 1;

template <bool Greatest>
word extreme(settings how, word a, word b) {
  const number_type& format = how.to();
  const word a_is_nan = mask_if_nan(format, a);
  const word b_is_nan = mask_if_nan(format, b);
  const word a_wins =
      mask_if_less(float_rank(format, Greatest ? b : a), float_rank(format, Greatest ? a : b));
  const word winner =
      flushed(format, blend((a_wins | b_is_nan) & ~a_is_nan, a, b), how.flushes) & format.mask;
  const word gives_nan = blend(mask_if(how.has(keeps_nan)), a_is_nan | b_is_nan, a_is_nan & b_is_nan);
  return blend(gives_nan, passed_on(format, b), winner);
}

template <bool Greatest>
word extreme_magnitude(settings how, word a, word b) {
  const word size = extreme<Greatest>(how, magnitude(how.to(), a), magnitude(how.to(), b));
  return is_nan(how.to(), size) ? size : copy_sign(how, a ^ b, size);
}

template <bool Greatest>
meaning decode_extreme(spelling& text) {
  text.how.flushes = text.take("ftz");
  text.take_flag("NaN", keeps_nan);
  if (!text.take("xorsign")) return {vectorised_elements<extreme<Greatest>>(text.how)};
  return text.take("abs") ? meaning{plain_elements<extreme_magnitude<Greatest>>(text.how)} : meaning{};
}

constexpr auto opcodes = std::to_array<opcode>({
    {"setp", domain::registers, decode_set_predicate},
    {"setp", domain::floats, decode_set_predicate},
    {"set", domain::registers, decode_set, 2},
    {"set", domain::floats, decode_set, 2},
    {"selp", domain::registers, decode_choose},
    {"slct", domain::registers, decode_choose_by_sign, 2},
    {"testp", domain::floats, decode_test},
    {"neg", domain::floats, decode_change_sign<true>},
    {"abs", domain::floats, decode_change_sign<false>},
    {"copysign", domain::floats, common<copy_sign>},
    {"min", domain::floats, decode_extreme<false>},
    {"max", domain::floats, decode_extreme<true>},
});

}  // namespace

std::span<const opcode> comparison_opcodes() { return opcodes; }

}  // namespace muster::check::operations
