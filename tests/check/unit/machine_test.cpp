#include <fmt/core.h>

#include <array>
#include <random>

#include "tests/check/unit/test_device.hpp"

namespace muster::check {
namespace {

constexpr int registers = 6;  // %r6 is a temporary, and %r7 the fuel
constexpr std::uint32_t fuel = 40;

// It sets one register from two, and then goes one of two ways. Any piece may lead to any other, so the loops
// nest, overlap and have several entries.
struct piece {
  int result;
  int factor;
  int term;
  int bit;
  int if_set;
  int if_clear;
};

std::vector<piece> random_pieces(std::mt19937& random) {
  const auto below = [&](int end) { return static_cast<int>(random() % end); };
  const int count = 1 + below(12);
  std::vector<piece> pieces(count);
  for (piece& each : pieces)
    each = {below(registers), below(registers), below(registers),
            below(6),         below(count + 1), below(count + 1)};
  return pieces;
}

std::string ptx_of(const std::vector<piece>& pieces) {
  std::string text = fmt::format("mov.u32 %r7, {};\n", fuel);
  for (int index = 0; index < registers; ++index)
    text += fmt::format("add.u32 %r{0}, %thread, {0};\n", index);
  for (int index = 0; const piece& each : pieces) {
    text += fmt::format(R"(piece{0}: {{ .reg .b32 product;
mul.lo.u32 product, %r{2}, 37; add.u32 %r{1}, product, %r{3}; }}
sub.u32 %r7, %r7, 1; setp.eq.u32 %p, %r7, 0; @%p bra piece{7};
and.b32 %r6, %r{1}, {4}; setp.ne.u32 %p, %r6, 0; @%p bra piece{5}; bra piece{6};
)",
                        index++, each.result, each.factor, each.term, 1 << each.bit, each.if_set,
                        each.if_clear, pieces.size());
  }
  text += fmt::format("piece{}: mad.wide.u32 %address, %thread, {}, %words;\n", pieces.size(), 4 * registers);
  for (int index = 0; index < registers; ++index)
    text += fmt::format("st.global.u32 [%address+{}], %r{};\n", 4 * index, index);
  return text;
}

std::array<std::uint32_t, registers> run_alone(const std::vector<piece>& pieces, std::uint32_t thread) {
  std::array<std::uint32_t, registers> values{};
  for (int index = 0; index < registers; ++index) values[index] = thread + index;
  for (std::size_t at = 0, left = fuel; at < pieces.size() && left != 0; --left) {
    const piece& now = pieces[at];
    values[now.result] = values[now.factor] * 37 + values[now.term];
    at = (values[now.result] >> now.bit & 1) != 0 ? now.if_set : now.if_clear;
  }
  return values;
}

TEST(Machine, EachThreadGetsWhatItWouldAloneThroughAnyControlFlow) {
  constexpr std::uint32_t threads = 45;
  for (unsigned seed = 0; seed < 400; ++seed) {
    std::mt19937 random{seed};
    const std::vector<piece> pieces = random_pieces(random);
    std::vector<std::uint32_t> expected;
    for (std::uint32_t thread = 0; thread < threads; ++thread)
      for (const std::uint32_t value : run_alone(pieces, thread)) expected.push_back(value);
    const kernel_run run =
        run_kernel(ptx_of(pieces), {.threads = threads, .words = expected.size(), .schedule = seed % 4});
    ASSERT_EQ(run.end, progress::finished) << "seed " << seed;
    ASSERT_EQ(run.words, expected) << "seed " << seed;
  }
}

TEST(Machine, LanesMeetAgainAfterABranchThatIsLaidOutLast) {
  const kernel_run run = run_kernel(R"(
setp.lt.u32 %p, %thread, 7; @%p bra aside;
joined: activemask.b32 %r0; mad.wide.u32 %address, %thread, 4, %words; st.global.u32 [%address], %r0; ret;
aside: bra joined;)",
                                    {.words = warp_size});
  EXPECT_EQ(run.words, std::vector<std::uint32_t>(warp_size, all_lanes));
}

// Each block waits for the word after its own, and then sets its own.
constexpr const char* wait_for_next_block = R"(
mad.wide.u32 %address, %block, 4, %words; mov.u32 %r1, %nctaid.x; sub.u32 %r1, %r1, 1;
setp.eq.u32 %p, %block, %r1; @%p bra done;
again: ld.relaxed.gpu.u32 %r0, [%address+4]; setp.eq.u32 %p, %r0, 0; @%p bra again;
done: st.relaxed.gpu.u32 [%address], 1;)";

TEST(Machine, BlocksMayWaitForLaterOnesOnlyIfAllFit) {
  for (const std::uint64_t schedule : {0, 1, 2}) {
    const kernel_run fits = run_kernel(wait_for_next_block, {.blocks = 8, .words = 8, .schedule = schedule});
    EXPECT_EQ(fits.words, std::vector<std::uint32_t>(8, 1));
    EXPECT_EQ(fits.broken, std::set<rule>{});
    EXPECT_EQ(run_kernel(wait_for_next_block, {.blocks = 9, .words = 9, .schedule = schedule}).broken,
              std::set{rule::deadlock});
  }
}

TEST(Machine, ALongWaitThatGivesUpIsNoDeadlock) {
  const kernel_run run = run_kernel(R"(
mov.u32 %r1, 0;
again: ld.relaxed.gpu.u32 %r0, [%words]; add.u32 %r1, %r1, 1;
setp.lt.u32 %p, %r1, 100000; setp.eq.and.u32 %p, %r0, 0, %p; @%p bra again;
st.global.u32 [%words+4], %r1;)",
                                    {.threads = 1, .words = 2});
  EXPECT_EQ(run.end, progress::finished);
  EXPECT_EQ(run.words[1], 100'000U);
}

TEST(Machine, EndlessRecursionHitsTheLimit) {
  const kernel_run run =
      run_kernel("call.uni deeper, ();", {}, ".func deeper() { call.uni deeper, (); ret; }");
  EXPECT_EQ(run.end, progress::unsupported);
  EXPECT_EQ(run.refusals, 1U);
}

TEST(Machine, AnUnknownInstructionIsRefusedOnlyWhenItIsReached) {
  const std::string body = "setp.eq.u32 %p, %thread, 40; @%p unheard.of %r0;";
  EXPECT_EQ(run_kernel(body, {.threads = 40}).end, progress::finished);
  EXPECT_EQ(run_kernel(body, {.threads = 41}).refusals, 1U);
}

}  // namespace
}  // namespace muster::check
