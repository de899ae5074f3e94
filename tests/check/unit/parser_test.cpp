#include "check/ptx/parser.hpp"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <bit>
#include <cstring>
#include <string>
#include <utility>
#include <vector>

#include "tests/check/fuzz/harness.hpp"

namespace muster::check::ptx {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

module parse_module(const std::string& text) {
  return parse(".version 9.0\n.target sm_90\n.address_size 64\n" + text);
}

function parse_body(const std::string& body) {
  return parse_module(".entry k() {" + body + "}").functions.at(0);
}

variable parse_variable(const std::string& declaration) { return parse_module(declaration).variables.at(0); }

operand parse_literal(const std::string& text) {
  return parse_body("use 0, " + text + ";").body.at(0).operands.at(1);
}

// r0 is a register, v0 a variable, L0 a label and &name a symbol.
// NOLINTNEXTLINE(misc-no-recursion)
std::string show(const operand& shown) {
  std::string parts;
  for (const operand& part : shown.parts) parts += (parts.empty() ? "" : " ") + show(part);
  const std::string index = std::to_string(shown.index);
  std::string bits = std::to_string(static_cast<std::int64_t>(shown.bits));
  const std::string offset = shown.bits == 0 ? "" : "+" + bits;
  switch (shown.kind) {
    case form::reg:
      return (shown.negated ? "!r" : "r") + index + (shown.name.empty() ? "" : "." + shown.name);
    case form::variable:
      return "v" + index + offset;
    case form::symbol:
      return "&" + shown.name + offset;
    case form::special:
      return shown.name;
    case form::label:
      return "L" + index;
    case form::sink:
      return "_";
    case form::vector:
      return "{" + parts + "}";
    case form::pair:
      return "<" + parts + ">";
    case form::list:
      return "(" + parts + ")";
    case form::address:
      return "[" + parts + "]" + offset;
    default:
      return bits;
  }
}

// The instructions, without their modifiers, and with a semicolon after each.
std::string listing(const std::string& body) {
  std::string text;
  for (const instruction& each : parse_body(body).body) {
    if (each.guard.kind != form::sink) text += "@" + show(each.guard) + " ";
    text += each.opcode;
    for (const operand& part : each.operands) text += " " + show(part);
    text += ";";
  }
  return text;
}

// Each instruction's chain of positions, innermost first.
std::vector<std::string> chains(const module& parsed, std::size_t function_index = 0) {
  std::vector<std::string> result;
  for (const instruction& each : parsed.functions.at(function_index).body) {
    std::string& chain = result.emplace_back();
    for (auto index = each.position; index != no_position; index = parsed.positions[index].inlined_at) {
      const position& place = parsed.positions[index];
      chain += place.function + "(" + std::to_string(place.file) + ":" + std::to_string(place.line) + ")";
    }
  }
  return result;
}

template <class Element>
std::vector<Element> initial_values(const std::string& declaration) {
  const variable parsed = parse_variable(declaration);
  std::vector<Element> values(parsed.bytes / sizeof(Element));
  std::memcpy(values.data(), parsed.initial.data(), parsed.initial.size());
  return values;
}

TEST(Parser, ReadsTheTarget) {
  const module debug = parse(std::string(".version 8.0 .target sm_90a, debug .address_size 64") + '\0');
  EXPECT_EQ(debug.target, 90);
  EXPECT_TRUE(debug.is_debug);
  EXPECT_FALSE(parse_module("").is_debug);
}

TEST(Parser, SplitsModifiers) {
  const instruction load = parse_body("ld.global.L2::128B .v2.u32 {a, b}, [c];").body.at(0);
  EXPECT_EQ(load.opcode, "ld");
  EXPECT_THAT(load.modifiers, ElementsAre("global", "L2::128B", "v2", "u32"));
  EXPECT_THAT(parse_body("tex.2d.v4;").body.at(0).modifiers, ElementsAre("2d", "v4"));
}

TEST(Parser, NumbersRegistersAsTheyAreFirstUsed) {
  const std::string body =
      ".reg .b32 %r<4000000000>, idle; .reg .pred p; .reg .b128 wide; use %r77, p, wide, %r0, %r77;";
  EXPECT_EQ(listing(body), "use r0 r1 r2 r3 r0;");
  EXPECT_THAT(parse_body(body).register_bits, ElementsAre(32, 1, 128, 32));
  EXPECT_EQ(listing(".reg .b32 r<2>; use r1, r2, r;"), "use r0 &r2 &r;");
}

TEST(Parser, ReadsEveryFormOfOperand) {
  const std::string names = ".reg .b32 a, b; .reg .pred p; .shared .b8 tile[8]; use a, b, p;";
  const std::vector<std::pair<std::string, std::string>> cases{
      {"@p op;", "@r2 op;"},
      {"@!p op !p, -a, b.h1, !0;", "@!r2 op !r2 !r0 r1.h1 1;"},
      {"op a|p, _|p, {a, _, 3}|p;", "op <r0 r2> <_ r2> <{r0 _ 3} r2>;"},
      {"op %tid.x, %clock64, $str$1, table+8, tile+4;", "op %tid.x %clock64 &$str$1 &table+8 v0+4;"},
      {"op [a], [a+-4], [tile+(1<<3)], [table+2], [16];", "op [r0] [r0]+-4 [v0]+8 [&table]+2 [16];"},
      {"op [a, {a, b}];", "op [r0 {r0 r1}];"},
      {".reg .v2 .b32 v; op v.y, v, v.r;", "op r4 {r3 r4} r3;"},
  };
  for (const auto& [text, expected] : cases) EXPECT_EQ(listing(names + text), "use r0 r1 r2;" + expected);
}

TEST(Parser, GivesEveryCallThreeOperands) {
  EXPECT_EQ(listing("call.uni f; call f, (); .param .b32 x, y; call f, (x, y); call (y), f;"),
            "call () &f ();call () &f ();call () &f (v0 v1);call (v1) &f ();");
  EXPECT_EQ(listing(".reg .b64 to; .param .b32 x; shape: .callprototype (.param .b32 _) _ ();"
                    "some: .calltargets f, g; call (x), to, (), shape; call to, some; .func h();"),
            "call (v0) r0 ();call () r0 ();");
}

// The expected values are those that ptxas 13.0 puts in a cubin.
TEST(Parser, EvaluatesConstantsAsPtxasDoes) {
  const std::vector<std::pair<std::string, std::int64_t>> cases{{"017", 15},
                                                                {"0b101U", 5},
                                                                {"0X1f", 31},
                                                                {"WARP_SZ*2", 64},
                                                                {"1+2*3", 7},
                                                                {"-7/2", -3},
                                                                {"-7 % 3", 0},
                                                                {"(5 % 3) - 4 < 0", 0},
                                                                {"-8>>1", -4},
                                                                {"~0>>60", 15},
                                                                {"(.s64)~0>>60", -1},
                                                                {"(.u64)-1>0", 1},
                                                                {"-1<0", 1},
                                                                {"-1<0U", 0},
                                                                {"(1?-1:0U)>0", 0},
                                                                {"0xFFFFFFFFFFFFFFFF>0", 1},
                                                                {"6&3|8^1", 11},
                                                                {"1<<65", 2},
                                                                {"1&&0||1", 1},
                                                                {"3==3!=0", 1},
                                                                {"1.5<2.0", 1},
                                                                {"- -3", 3},
                                                                {"!5", 0},
                                                                {"1?2:3", 2}};
  for (const auto& [text, expected] : cases) {
    const operand value = parse_literal(text);
    EXPECT_EQ(value.kind, form::integer) << text;
    EXPECT_EQ(static_cast<std::int64_t>(value.bits), expected) << text;
  }
}

TEST(Parser, ReadsFloatingPointLiterals) {
  EXPECT_EQ(parse_literal("0f7FC00001").kind, form::f32);
  EXPECT_EQ(parse_literal("0F7FC00001").bits, 0x7FC00001U);
  const std::vector<std::pair<std::string, double>> cases{{"0d3FF8000000000000", 1.5},
                                                          {"-0.0", -0.0},
                                                          {"2.5e-1", 0.25},
                                                          {"1e3", 1000},
                                                          {".5", 0.5},
                                                          {"1./4.", 0.25}};
  for (const auto& [text, expected] : cases) {
    EXPECT_EQ(parse_literal(text).kind, form::f64) << text;
    EXPECT_EQ(parse_literal(text).bits, std::bit_cast<std::uint64_t>(expected)) << text;
  }
}

TEST(Parser, InnerScopesShadowNames) {
  EXPECT_EQ(listing(".reg .b32 %r<3>; .local .b32 x; use %r1, x;"
                    "{ use %r1; .reg .b32 %r1, x; use %r1, x; { .local .b32 x; use x; } }"
                    "{ .reg .b32 %r<2>, y; use %r1; } use %r1, x, y;"),
            "use r0 v0;use r0;use r1 r2;use v1;use r3;use r0 v0 &y;");
}

TEST(Parser, JumpsGoToTheInnermostLabel) {
  EXPECT_EQ(listing("a: bra end; { bra a; a: bra end; } { a: bra a; } bra a; end:"),
            "bra L5;bra L2;bra L5;bra L3;bra L0;");
}

TEST(Parser, SpellsOutJumpTables) {
  EXPECT_EQ(listing(".reg .b32 i; first: t: .branchtargets c<2>, first; { brx.idx i, t; } c1: ret; c0:"),
            "brx r0 (L2 L1 L0);ret;");
}

TEST(Parser, ReadsSignatures) {
  const module parsed = parse_module(
      ".extern .func elsewhere(.param .b32 a);"
      ".weak .func (.param .align 8 .b8 out[16]) f(.param .u64 .ptr .global .align 64 in) { use in, out; }"
      ".visible .entry k() .maxntid 32, 4, 2 .minnctapersm 2 .maxclusterrank 4 { }"
      ".entry c() .reqntid 8, 2 .reqnctapercluster 2 { }");
  ASSERT_EQ(parsed.functions.size(), 3U);
  const function& callee = parsed.functions[0];
  EXPECT_TRUE(callee.is_visible && !callee.is_kernel);
  EXPECT_EQ(callee.variables.at(callee.results.at(0)).bytes, 16U);
  EXPECT_EQ(callee.variables.at(callee.parameters.at(0)).alignment, 8U);
  EXPECT_EQ(callee.body.at(0).operands.at(0).index, callee.parameters[0]);
  EXPECT_TRUE(parsed.functions[1].is_kernel && !parsed.functions[1].uses_clusters);
  EXPECT_EQ(parsed.functions[1].max_threads, 256U);
  EXPECT_THAT(parsed.functions[2].required_threads, ElementsAre(8, 2, 1));
  EXPECT_TRUE(parsed.functions[2].uses_clusters && !parsed.functions[2].is_visible);
}

TEST(Parser, AnAliasHasTheBodyOfItsOriginal) {
  const function alias = parse_module(".visible .func g(); .alias g, f; .func f() { trap; }").functions.at(1);
  EXPECT_EQ(alias.name, "g");
  EXPECT_TRUE(alias.is_visible);
  EXPECT_EQ(alias.body.at(0).opcode, "trap");
}

TEST(Parser, ReadsVariables) {
  const variable dynamic = parse_variable(".extern .shared .align 16 .b8 d[];");
  EXPECT_TRUE(dynamic.is_extern && dynamic.where == space::shared);
  EXPECT_EQ(dynamic.bytes, 0U);
  EXPECT_EQ(dynamic.alignment, 16U);
  const variable managed = parse_variable(".visible .global .attribute(.managed) .v4 .u16 m[3][5];");
  EXPECT_TRUE(managed.is_managed && managed.is_visible);
  EXPECT_EQ(managed.bytes, 120U);
  EXPECT_EQ(managed.alignment, 8U);
}

TEST(Parser, HugeVariablesTakeNoMemory) {
  const variable blank = parse_variable(".global .b8 huge[6442450944];");
  EXPECT_EQ(blank.bytes, std::uint64_t{6} << 30);
  EXPECT_THAT(blank.initial, IsEmpty());
  EXPECT_THAT(parse_variable(".global .b8 huge[6442450944] = {7};").initial, ElementsAre(7));
}

TEST(Parser, LaysOutInitialisers) {
  EXPECT_THAT(initial_values<std::int16_t>(".const .s16 a[][3] = {{-1}, {2, 3}};"),
              ElementsAre(-1, 0, 0, 2, 3, 0));
  EXPECT_THAT(initial_values<float>(".global .v2 .f32 a[2] = {{1.5, 0f40000000}};"),
              ElementsAre(1.5, 2, 0, 0));
  EXPECT_THAT(initial_values<double>(".global .f64 a = -0.25;"), ElementsAre(-0.25));
  EXPECT_THAT(initial_values<std::uint8_t>(".global .u8 a[] = {0xFF00(0x1234)};"), ElementsAre(0x12));
}

TEST(Parser, TurnsAddressesIntoRelocations) {
  using testing::FieldsAre;
  EXPECT_THAT(parse_variable(".global .u64 a[] = {5, generic(x)+12, f};").relocations,
              ElementsAre(FieldsAre(8, 8, 0, "x", 12), FieldsAre(16, 8, 0, "f", 0)));
  EXPECT_THAT(parse_variable(".global .u8 a[3] = {1, 0XFF(x), 0xFF0000(generic(x)+-4)};").relocations,
              ElementsAre(FieldsAre(1, 1, 0, "x", 0), FieldsAre(2, 1, 16, "x", -4)));
}

TEST(Parser, ReadsFilesAndTheNamesOfInlinedFunctions) {
  const module parsed = parse(harness::read_file(MUSTER_FUZZ_SEEDS "/ptx/lines.ptx"));
  EXPECT_THAT(parsed.files, ElementsAre("", "caf\xC3\xA9/kernel.cu", "helpers.cuh"));
  EXPECT_EQ(chains(parsed).at(0), "leaf(2:2)middle(2:6)(1:3)");
}

TEST(Parser, ChainsFollowTheLatestCall) {
  const module parsed = parse_module(R"(.entry k() {
      none;
      .loc 1 3 3  .loc 2 6 3, function_name a, inlined_at 1 3 3  .loc 2 2 3, function_name b, inlined_at 2 6 3
      first;
      .loc 1 4 3  .loc 2 6 3, function_name a, inlined_at 1 4 3  .loc 2 2 3, function_name b, inlined_at 2 6 3
      second;
      .loc 2 6 3, function_name a, inlined_at 1 3 3  .loc 2 2 3, function_name b, inlined_at 2 6 3
      first_again;
    }
    .func other() { none; .loc 2 2 3, function_name b, inlined_at 2 6 3
      third; })");
  EXPECT_THAT(chains(parsed), ElementsAre("", "(2:2)(2:6)(1:3)", "(2:2)(2:6)(1:4)", "(2:2)(2:6)(1:3)"));
  EXPECT_EQ(parsed.functions[0].body[1].position, parsed.functions[0].body[3].position);
  EXPECT_THAT(chains(parsed, 1), ElementsAre("", "(2:2)(2:6)"));
}

TEST(Parser, AChainSurvivesLineZero) {
  EXPECT_THAT(chains(parse_module(R"(.entry k() {
      .loc 2 6 3, function_name a, inlined_at 1 3 3
      before;
      .loc 2 0 3
      between;
      .loc 2 6 3
      after;
      .loc 2 6 3
      not_inlined; })")),
              ElementsAre("(2:6)(1:3)", "(2:0)", "(2:6)(1:3)", "(2:6)"));
}

// Each is refused on the line that it starts on, which is the fifth.
void expect_refused(const std::string& text) {
  EXPECT_THAT([&] { parse_module("\n" + text); },
              testing::ThrowsMessage<damaged_input>(testing::StartsWith("PTX line 5: ")))
      << text.substr(0, 100);
}

std::string repeat(const std::string& text, int count) {
  std::string result;
  while (count-- > 0) result += text;
  return result;
}

TEST(Parser, RefusesDamagedDeclarations) {
  for (const char* text : {".global x;",
                           ".global .b33 x;",
                           ".global .pred x;",
                           ".global .align 3 .b8 x;",
                           ".global .b8 x[2][];",
                           ".global .b8 x[2] = {1, 2, 3};",
                           ".global .b8 x[2] = 1;",
                           ".shared .b8 x = 1;",
                           ".global .b8 x = 0xF0(y);",
                           ".global .b8 x = 1.5;",
                           ".alias a, b;",
                           ".func f() {} .func f() {}",
                           ".func f(.reg .b32 a) {}",
                           ".entry k() { ret;",
                           ".entry k()",
                           ".file 1 \"open\n\"",
                           "/* open\n",
                           ".section .debug_info { .b8 1\n",
                           ".section .debug_str { .b8 256 }",
                           "\x01"})
    expect_refused(text);
  EXPECT_THROW(parse(""), damaged_input);
  EXPECT_THROW(parse(".version 9.0 .target debug"), damaged_input);
  EXPECT_THROW(parse(".version 9.0 .target sm_75 .address_size 32"), damaged_input);
}

TEST(Parser, RefusesDamagedStatements) {
  for (const char* text : {"bra nowhere;",
                           "{ hidden: } bra hidden;",
                           "a: a:",
                           ".reg .b32 a, a;",
                           "@nothing ret;",
                           "op 1/0;",
                           "op 09;",
                           "op 0f123;",
                           "op 99999999999999999999;",
                           "op 1.5 << 1;",
                           "op a,;",
                           "op {};",
                           "op [];",
                           "op [%clock];",
                           "op a b;",
                           "brx.idx 0, none;",
                           ".reg .v2 .b32 v; op v.z;",
                           ".loc 1 2",
                           ".unknown;",
                           "call _;"})
    expect_refused(std::string(".entry k() {") + text + "}\n\n");
}

TEST(Parser, RefusesWhatWouldExhaustTheStackOrMemory) {
  expect_refused(".global .b8 x = " + repeat("(", 100'000));
  expect_refused(".global .b8 x = " + repeat("-", 100'000) + "1;");
  expect_refused(".global .b8 x = " + repeat("1?1:", 100'000) + "1;");
  expect_refused(".global .b8 x" + repeat("[1]", 100'000) + ";");
  expect_refused(".entry k()" + repeat("{", 100'000) + repeat("}", 100'000));
  expect_refused(".global .b64 x[4294967296][4294967296];");
  expect_refused(".global .b8 x[2][4000000000] = {{1}, {1}};");
  expect_refused(".func f() { a: t: .branchtargets a" + repeat(",a", 300) + ";" + repeat("brx 0,t;", 300) +
                 "} .alias g, f; .alias h, f;");
  expect_refused(".file 4000000000 \"a\"");
  expect_refused(".entry k() { t: .branchtargets a<4000000000>; }");
  expect_refused(".entry k() { a: t: .branchtargets a" + repeat(",a", 2000) + ";" + repeat("brx 0,t;", 2000) +
                 "}");
}

TEST(Parser, SurvivesTruncationAndMutation) {
  for (const char* name : {"declarations.ptx", "instructions.ptx", "lines.ptx"}) {
    const std::string text = harness::read_file(std::string(MUSTER_FUZZ_SEEDS "/ptx/") + name);
    ASSERT_TRUE(harness::try_ptx(text)) << name;
    // A cut between two declarations leaves a sound module; one inside the last block never does.
    for (std::size_t size = 0; size < text.size(); ++size) {
      const bool accepted = harness::try_ptx(text.substr(0, size));
      EXPECT_FALSE(accepted && size > text.rfind('{') && size <= text.rfind('}'))
          << name << " cut at " << size;
    }
    EXPECT_GT(harness::count_refused_mutations(text, harness::try_ptx), 0);
  }
}

}  // namespace
}  // namespace muster::check::ptx
