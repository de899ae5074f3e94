// What the comparison with the hardware, in tests/check/instructions, can't see.

#include "check/machine/arithmetic/arithmetic.hpp"

#include <gtest/gtest.h>

#include <cfenv>
#include <string>
#include <vector>

#include "check/ptx/parser.hpp"

namespace muster::check {
namespace {

using words = std::vector<std::uint64_t>;

// The registers are a, b, c and d, and the predicates p and q.
ptx::instruction parsed(const std::string& text) {
  const std::string start = ".version 9.0 .target sm_90 .address_size 64 .entry k() {";
  return ptx::parse(start + ".reg .b64 a, b, c, d; .reg .pred p, q; " + text + "; }")
      .functions.at(0)
      .body.at(0);
}

arithmetic found(const std::string& text) {
  const auto operation = find_arithmetic(parsed(text));
  if (!operation) throw std::invalid_argument("refused: " + text);
  return *operation;
}

row filled(std::uint64_t value) {
  row values;
  values.fill(value);
  return values;
}

// Each result is written over the source in the same place.
std::vector<row> run_in_place(const std::string& text, const words& sources, lane_mask lanes = all_lanes) {
  const arithmetic operation = found(text);
  std::vector<row> rows(most_sources);
  lane_operands operands{{}, {}, lanes, operation.options};
  for (std::size_t index = 0; index < sources.size(); ++index) rows[index] = filled(sources[index]);
  for (int index = 0; index < operation.sources; ++index) operands.sources[index] = &rows[index];
  for (int index = 0; index < operation.results; ++index) operands.results[index] = &rows[index];
  operation.run(operands);
  return rows;
}

std::uint64_t result_of(const std::string& text, const words& sources) {
  return run_in_place(text, sources)[0][0];
}

std::vector<int> bits_read(const std::string& text) {
  const arithmetic operation = found(text);
  std::vector<int> bits(operation.sources);
  for (std::size_t index = 0; index < bits.size(); ++index) bits[index] = operation.source_types[index].bits;
  return bits;
}

TEST(arithmetic, leaves_idle_lanes_alone) {
  struct example {
    std::string text;
    words sources;
    words results;
  };
  const std::vector<example> examples{
      {"add.s32 a, a, b", {5, 7}, {12}},
      {"div.u32 a, a, b", {35, 7}, {5}},
      {"add.rp.f32 a, a, b", {0x3F800000, 1}, {0x3F800001}},
      {"mov.b64 {a, b}, a", {0x200000001, 9}, {1, 2}},
      {"addc.cc.u32 a, a, b", {0xFFFFFFFF, 4, 1}, {4, 1}},
  };
  for (const auto& [text, sources, results] : examples) {
    for (const lane_mask lanes : {0U, 0x80000001U, 0x0FF0A5C3U, all_lanes}) {
      const std::vector<row> rows = run_in_place(text, sources, lanes);
      for (std::size_t index = 0; index < results.size(); ++index) {
        row expected = filled(sources[index]);
        each_lane(lanes, [&](int lane) { expected[lane] = results[index]; });
        EXPECT_EQ(rows[index], expected) << text << " in lanes " << std::hex << lanes;
      }
    }
  }
}

TEST(arithmetic, ignores_the_bits_above_a_source) {
  constexpr std::uint64_t stray = 0xDEADBEEF00000000;
  EXPECT_EQ(result_of("setp.eq.u32 p, a, b", {stray | 5, 5}), 1);
  EXPECT_EQ(result_of("shr.u32 a, a, b", {stray | 16, stray | 4}), 1);
  EXPECT_EQ(result_of("div.u32 a, a, b", {stray | 1, stray}), 0xFFFFFFFF);
  EXPECT_EQ(result_of("mul.wide.u32 a, a, b", {stray | 3, stray | 4}), 12);
  EXPECT_EQ(result_of("selp.b32 a, a, b, p", {1, 2, 0xFE}), 2);
  EXPECT_EQ(result_of("not.pred p, q", {0xFE}), 1);
}

TEST(arithmetic, extends_a_converted_integer_to_the_whole_register) {
  EXPECT_EQ(result_of("cvt.s8.u32 a, a", {0x180}), -std::uint64_t{128});
  EXPECT_EQ(result_of("cvt.u8.s32 a, a", {0xFFFFFF80}), 128);
  EXPECT_EQ(result_of("cvt.rzi.s32.f32 a, a", {0xC0200000}), -std::uint64_t{2});
  EXPECT_EQ(result_of("cvt.rzi.s16.f32 a, a", {0xFF800000}), -std::uint64_t{32768});
}

TEST(arithmetic, restores_the_rounding_mode) {
  run_in_place("fma.rm.f64 a, a, b, c", {1, 2, 3});
  EXPECT_EQ(std::fegetround(), FE_TONEAREST);
}

TEST(arithmetic, refuses_what_it_does_not_implement) {
  for (const char* text : {"frobnicate.s32 a, b, c",   "add a, b, c",
                           "add.s32.s32 a, b, c",      "add.s32 a, b",
                           "add.s32 a, b, c, d",       "add.s32 {a, b}, c, d",
                           "add.sideways.s32 a, b, c", "add.sat.u64 a, b, c",
                           "add.rz.f16 a, b, c",       "add.ftz.f64 a, b, c",
                           "add.rn.rz.f32 a, b, c",    "mul.s32 a, b, c",
                           "mul.wide.s64 a, b, c",     "sin.f32 a, b",
                           "setp.s32 p, a, b",         "setp.ltu.s32 p, a, b",
                           "cvt.s32.f32 a, b",         "cvt.rs.f16x2.f32 a, b, c, d",
                           "mov.b128 a, {b, c}",       "mov.v2.u32 {a, b}, {c, d}",
                           "mov.b64 {a, b, c}, d",     "vadd4.u32.u32.u32 a.b0, b, c, d",
                           "ld.global.u32 a, [b]"}) {
    EXPECT_FALSE(find_arithmetic(parsed(text))) << text;
  }
  for (const char* text : {"atom.mul.u32 a, [b], c", "atom.inc.u64 a, [b], c", "atom.min.f32 a, [b], c",
                           "atom.exch.b128 a, [b], c", "red.add [a], b"}) {
    EXPECT_EQ(find_atomic(parsed(text), false), nullptr) << text;
  }
}

TEST(arithmetic, says_how_uninitialised_bits_spread) {
  const std::vector<std::pair<std::string, spread>> examples{
      {"mad.wide.s32 a, b, c, d", spread::upward}, {"mul.hi.s32 a, b, c", spread::everywhere},
      {"add.sat.s32 a, b, c", spread::everywhere}, {"add.f32 a, b, c", spread::everywhere},
      {"and.pred p, p, q", spread::bit_and},       {"or.b32 a, b, c", spread::bit_or},
      {"xor.b64 a, b, c", spread::in_place},       {"selp.f32 a, b, c, p", spread::choice},
      {"setp.ne.s32 p, a, b", spread::equality},   {"setp.ne.f32 p, a, b", spread::everywhere},
      {"setp.le.s32 p, a, b", spread::everywhere}, {"setp.eq.or.s32 p, a, b, q", spread::everywhere},
      {"cvt.sat.u8.s32 a, b", spread::everywhere}, {"cvt.rn.f32.s32 a, b", spread::everywhere},
  };
  for (const auto& [text, spreads] : examples) EXPECT_EQ(found(text).spreads, spreads) << text;
}

// Flipping one bit of the data must flip just the bits that the instruction makes of that bit's mark.
void expect_exact_marks(const std::string& text, const words& values) {
  const arithmetic operation = found(text);
  ASSERT_EQ(operation.spreads, spread::moved) << text;
  words no_marks = values;
  for (std::size_t index = 0; index < values.size(); ++index) {
    if (!operation.source_types[index].steers) no_marks[index] = 0;
  }
  for (std::size_t index = 0; index < values.size(); ++index) {
    for (int bit = 0; bit < 64 && !operation.source_types[index].steers; ++bit) {
      words flipped = values;
      words marks = no_marks;
      marks[index] = std::uint64_t{1} << bit;
      flipped[index] ^= marks[index];
      EXPECT_EQ(result_of(text, marks), result_of(text, values) ^ result_of(text, flipped))
          << text << ", bit " << bit;
    }
  }
}

TEST(arithmetic, moves_marks_exactly) {
  constexpr std::uint64_t a = 0x8123456789ABCDEF;
  constexpr std::uint64_t b = 0x0F1E2D3C4B5A6978;
  expect_exact_marks("mov.f32 a, b", {a});
  expect_exact_marks("mov.b64 a, {a, b, c, d}", {a, b, b, a});
  expect_exact_marks("mov.b32 {a, b}, c", {a});
  expect_exact_marks("cvt.s64.s8 a, b", {a});
  expect_exact_marks("brev.b32 a, b", {a});
  expect_exact_marks("shl.b32 a, b, c", {a, 5});
  expect_exact_marks("shr.s16 a, b, c", {a, 40});
  expect_exact_marks("szext.clamp.s32 a, b, c", {a, 9});
  expect_exact_marks("shf.l.wrap.b32 a, b, c, d", {a, b, 37});
  expect_exact_marks("prmt.b32 a, b, c, d", {a, b, 0x4C19});
  expect_exact_marks("prmt.b32.f4e a, b, c, d", {a, b, 3});
  expect_exact_marks("bfe.s32 a, b, c, d", {a, 28, 8});
  expect_exact_marks("bfi.b64 a, a, b, c, d", {a, b, 12, 7});
}

TEST(arithmetic, describes_its_sources) {
  using bits = std::vector<int>;
  EXPECT_EQ(bits_read("mad.wide.u16 a, b, c, d"), (bits{16, 16, 32}));
  EXPECT_EQ(bits_read("shl.b64 a, b, c"), (bits{64, 32}));
  EXPECT_EQ(bits_read("mov.b32 a, {b, c}"), (bits{16, 16}));
  EXPECT_EQ(bits_read("cvt.u32.u8 a, b"), (bits{8}));
  EXPECT_EQ(bits_read("add.f16x2 a, b, c"), (bits{32, 32}));
  EXPECT_EQ(bits_read("subc.u64 a, b, c"), (bits{64, 64, 1}));

  const arithmetic choice = found("slct.f64.f32 a, b, c, d");
  EXPECT_EQ(choice.source_types[0].reads, literal::f64);
  EXPECT_EQ(choice.source_types[2].reads, literal::f32);
}

TEST(arithmetic, widens_halves) {
  EXPECT_EQ(float_of_half(0xC100), -2.5F);
  EXPECT_EQ(float_of_half(0x0003), 0x3p-24F);
}

}  // namespace
}  // namespace muster::check
