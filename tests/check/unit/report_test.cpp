#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <unistd.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <stdexcept>

#include "check/report/display.hpp"
#include "check/report/frames.hpp"
#include "check/report/journal.hpp"
#include "check/report/merge.hpp"
#include "check/report/sarif.hpp"
#include "check/report/settings.hpp"
#include "check/report/text.hpp"

namespace muster::check {
namespace {

namespace fs = std::filesystem;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;
using testing::StartsWith;

constexpr const char* toolkit_header = "/usr/local/cuda/include/device_atomic_functions.hpp";

frame at(const std::string& file, std::uint32_t line, const std::string& function = "",
         std::uint32_t column = 0) {
  return {file, line, column, function, "", 0};
}

finding found_at(rule broken, const std::vector<std::uint32_t>& lines, std::uint64_t count = 1) {
  finding found;
  found.broken = broken;
  found.kernel = "void ns::scan<int>(int*)";
  found.count = count;
  for (const std::uint32_t line : lines)
    found.events.push_back({"acts", {at("/src/lib/k.cu", line, "step(int)")}});
  return found;
}

std::vector<report> merged(const std::vector<std::vector<finding>>& runs, const std::string& allowed = "") {
  suppressions lines{"allowed", allowed};
  return merge(runs, lines);
}

std::vector<rule> rules_of(const std::vector<report>& reports) {
  std::vector<rule> broken;
  broken.reserve(reports.size());
  for (const report& one : reports) broken.push_back(one.found.broken);
  return broken;
}

outcome outcome_of(const finding& found) { return {merged({{found}}), {}, {}, {{7, "debug"}}, 90}; }

class report_files : public testing::Test {
 protected:
  void SetUp() override { fs::create_directories(folder_); }
  void TearDown() override { fs::remove_all(folder_); }

  [[nodiscard]] std::string write(const std::string& name, const std::string& text) const {
    fs::create_directories((folder_ / name).parent_path());
    std::ofstream{folder_ / name, std::ios::app} << text;
    return folder_ / name;
  }

 private:
  fs::path folder_ = fs::temp_directory_path() / ("muster-report-test-" + std::to_string(getpid()));
};
using ReportFiles = report_files;  // NOLINT(readability-identifier-naming): GoogleTest's suite name

TEST_F(ReportFiles, JournalKeepsEveryByteAndTheLastCount) {
  finding found = found_at(rule::deadlock, {3});
  for (int byte = 0; byte < 256; ++byte) found.events[0].frames[0].file += static_cast<char>(byte);
  const std::string path = write("journal", "");
  {
    journal log{path};
    log.kernel_started();
    log.add(found_at(rule::race, {1}));
    const std::uint64_t number = log.add(found);
    log.recount(number, 5);
    log.recount(number, 1ULL << 60);
    log.kernel_ended(100, 0.5);
    log.kernel_started();
    log.program_failed({"trap", {}});
    EXPECT_TRUE(is_in_use(path));
  }
  EXPECT_FALSE(is_in_use(path));

  const journal_contents read = read_journal(path);
  ASSERT_EQ(read.findings.size(), 2);
  EXPECT_EQ(read.findings[0].count, 1);
  EXPECT_EQ(read.findings[1].count, 1ULL << 60);
  EXPECT_EQ(read.findings[1].broken, rule::deadlock);
  EXPECT_EQ(read.findings[1].events[0].frames[0].file, found.events[0].frames[0].file);
  EXPECT_EQ(read.kernels_started, 2);
  EXPECT_EQ(read.kernels_ended, 1);
  EXPECT_EQ(read.thread_instructions, 100);
  EXPECT_EQ(read.failures.size(), 1);
  EXPECT_TRUE(read.not_checked.empty());
}

TEST_F(ReportFiles, AReasonStandsUnlessItIsWithdrawn) {
  const std::string path = write("journal", "");
  journal log{path};
  const std::uint64_t first = log.not_checked_for_now({"first", {}});
  static_cast<void>(log.not_checked_for_now({"second", {}}));
  log.withdraw(first);
  EXPECT_THAT(read_journal(path).not_checked, ElementsAre(testing::Field(&event::what, "second")));
}

TEST_F(ReportFiles, ADamagedJournalIsNotClean) {
  EXPECT_EQ(read_journal(write("journal", R"({"kind":"finding","fin)")).not_checked.size(), 1);
}

TEST(ReportSettings, SurviveTheEnvironment) {
  setenv(settings_variable, to_text({" a b\nc", 1ULL << 63, 75, 3, 123456.789012}).c_str(), 1);
  const settings read = settings_from_environment().value_or(settings{});
  unsetenv(settings_variable);
  EXPECT_EQ(read.journal_path, " a b\nc");
  EXPECT_EQ(read.schedule, 1ULL << 63);
  EXPECT_EQ(read.architecture, 75);
  EXPECT_EQ(read.multiprocessors, 3);
  EXPECT_EQ(read.deadline, 123456.789012);
  EXPECT_FALSE(settings_from_environment());
}

TEST(ReportFrames, Names) {
  EXPECT_EQ(demangle("_Z4fillPi"), "fill(int*)");
  EXPECT_EQ(demangle("i"), "i");
  EXPECT_EQ(bare_name("unsigned int* cub::Scan<a<b>, (int)3>::Sum<int>(void (*)(int)) const"),
            "cub::Scan::Sum");
  EXPECT_EQ(bare_name("void ns::(anonymous namespace)::fill(int*)"), "ns::fill");
  EXPECT_EQ(bare_name("(anonymous namespace)::fill(int*)"), "fill");
  EXPECT_EQ(bare_name("main::{lambda(int)#1}::operator()(int) const"), "main::{lambda#1}::operator()");
  EXPECT_EQ(bare_name("bool ns::operator< <int>(a, b)"), "ns::operator<");
  EXPECT_EQ(short_name("void fill<" + std::string(500, 'x') + ">(int*)"), "fill<...>(...)");
}

TEST_F(ReportFiles, TheToolkitIsToldFromProjectsWithCudaInTheirPaths) {
  for (const char* path : {toolkit_header, "/x/bin/../targets/sbsa-linux/include/cooperative_groups.h",
                           "/x/cccl/cub/cub/block/block_scan.cuh", "/usr/include/c++/12/array"}) {
    EXPECT_TRUE(is_toolkit_file(path)) << path;
  }
  for (const char* path :
       {"/home/a/cuda/include/k.cuh", "/home/a/include/cuda/k.cuh", "/home/a/thrust/main.cu"}) {
    EXPECT_FALSE(is_toolkit_file(path)) << path;
  }
  static_cast<void>(write("anywhere/include/cuda_runtime_api.h", ""));
  EXPECT_TRUE(is_toolkit_file(write("anywhere/include/cooperative_groups/details/sync.h", "")));
  EXPECT_TRUE(is_toolkit(at("", 0, "void cub::detail::kernel<mine>(mine)")));
  EXPECT_FALSE(is_toolkit(at("", 0, "thrust::pair<int, int> mine<cub::Sum>(cuda::atomic<int>*)")));
}

TEST(ReportMerge, APairOfPlacesHasNoOrderAndNoColumns) {
  finding inlined = found_at(rule::race, {9, 4}, 5);
  inlined.events[0].frames[0].column = 30;
  inlined.events[0].frames.insert(inlined.events[0].frames.begin(), at(toolkit_header, 100));
  const std::vector<report> reports =
      merged({{found_at(rule::race, {4, 4})},
              {found_at(rule::race, {4, 9}, 2), inlined, found_at(rule::race, {4})},
              {found_at(rule::race, {4, 9}, 6)}});
  ASSERT_EQ(reports.size(), 2);
  EXPECT_EQ(reports[0].found.count, 1);
  EXPECT_EQ(reports[1].found.count, 7);
  EXPECT_EQ(reports[1].run, 1);
}

TEST(ReportMerge, WithoutLinesAPlaceIsAnInstruction) {
  finding one;
  one.events = {{"acts", {at("", 0, "fill(int*)")}}};
  finding other = one;
  other.events[0].frames[0].offset = 1;
  EXPECT_EQ(merged({{one, other, one}}).size(), 2);
}

TEST(ReportMerge, AWarningThatRestatesAnErrorGoes) {
  const std::vector warnings{found_at(rule::same_value_write, {1, 2}), found_at(rule::volatile_sync, {2, 1}),
                             found_at(rule::volatile_sync, {1, 3}),
                             found_at(rule::return_before_barrier, {5, 7}),
                             found_at(rule::return_before_barrier, {6, 5})};
  const std::vector errors{found_at(rule::race, {2, 1}), found_at(rule::barrier_divergence, {5, 6})};
  EXPECT_THAT(
      rules_of(merged({warnings, errors})),
      ElementsAre(rule::race, rule::barrier_divergence, rule::volatile_sync, rule::return_before_barrier));
}

TEST(ReportMerge, APlaceThatLostItsLineYieldsToOneThatHasIt) {
  EXPECT_EQ(merged({{found_at(rule::race, {0, 4})}, {found_at(rule::race, {4, 9})}}).size(), 1);
  EXPECT_EQ(merged({{found_at(rule::race, {0, 4})}, {found_at(rule::race, {5, 9})}}).size(), 2);
}

TEST(ReportSuppressions, MatchFilesLinesFunctionsAndKernels) {
  const finding found = found_at(rule::race, {12, 30});
  for (const char* line : {"race k.cu", "race k.cu:30", "race lib/k.cu:1?", "* /src/*", "race ./lib/k.cu",
                           "race *", "race step", "race scan", "race ns::scan", "race *scan<int>*",
                           "race void ns::scan<int>(int*)", "\xEF\xBB\xBF race\tk.cu  # why\r\n"}) {
    EXPECT_TRUE(suppressions("allowed", line).match(found)) << line;
  }
  for (const char* line :
       {"deadlock k.cu", "race k.cu:1", "race ib/k.cu", "race can", "race ns", "# race *"}) {
    EXPECT_FALSE(suppressions("allowed", line).match(found)) << line;
  }
}

TEST(ReportSuppressions, ABadLineIsRefusedByItsNumber) {
  for (const std::string line : {"races k.cu", "race", "race # k.cu", "k.cu:12"}) {
    EXPECT_THAT([&] { suppressions("allowed", "# one\r\n\r\n" + line); },
                testing::ThrowsMessage<std::invalid_argument>(StartsWith("allowed:3: ")));
  }
}

TEST(ReportSuppressions, OneKernelsLineDoesNotHideAnother) {
  finding other = found_at(rule::race, {12});
  other.kernel = "sort(int*)";
  const std::vector<report> reports = merged({{found_at(rule::race, {12}), other}}, "race scan");
  ASSERT_EQ(reports.size(), 1);
  EXPECT_EQ(reports[0].found.kernel, other.kernel);
  EXPECT_FALSE(reports[0].suppressed_by);
}

TEST(ReportDisplay, OnlyHarmlessCharactersPass) {
  EXPECT_EQ(printable("é€😀 ~"), "é€😀 ~");
  EXPECT_EQ(printable("\x1b\n\x7f"), R"(\x1b\x0a\x7f)");
  EXPECT_EQ(printable("\xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82"),
            R"(\xc2\x9b \xc0\xaf \xed\xa0\x80 \xe2\x82)");
}

TEST_F(ReportFiles, TheCaretFollowsTabsAndCuts) {
  const std::string path = write("k.cu", "\té\tX;\r\n" + std::string(900, 'a') + 'X' + std::string(900, 'b'));
  EXPECT_EQ(excerpt_of(at(path, 1, "", 5)).text, "    é   X;");
  EXPECT_EQ(excerpt_of(at(path, 1, "", 5)).caret, 8);
  EXPECT_EQ(excerpt_of(at(path, 1, "", 99)).caret, 4);
  const excerpt cut = excerpt_of(at(path, 2, "", 901));
  EXPECT_LT(cut.text.size(), 250);
  EXPECT_EQ(cut.text.at(cut.caret), 'X');
  EXPECT_EQ(excerpt_of(at(path, 3)).text, "");
}

TEST(ReportText, TheUsersFrameLeads) {
  finding found;
  found.message = "a fault";
  found.events = {
      {"a thread writes", {at(toolkit_header, 1), at("/k.cu", 5, "add()", 3), at("/k.cu", 9, "sum()", 2)}}};
  found.fix = "use atomicAdd";
  EXPECT_EQ(reports_as_text(outcome_of(found), false),
            "/k.cu:5:3: error: a fault [race]\n"
            "/k.cu:5:3: note: a thread writes\n"
            "        called from /k.cu:9:2 in sum\n"
            "  seen:   1 time, first in schedule 7 (debug build); repeat with --seed 7 --schedules 1\n"
            "  fix:    use atomicAdd\n\n");
}

TEST(ReportSarif, EscapesPathsAndOmitsALineOfZero) {
  finding found;
  found.message = "\xff";
  found.events = {{"acts", {at("/a b/#%\xff:.cu", 0)}}, {"acts", {at(fs::current_path() / "near.cu", 0)}}};
  const std::string log = reports_as_sarif(outcome_of(found), "1.0");
  EXPECT_THAT(log, HasSubstr(R"("uri": "file:///a%20b/%23%25%FF%3A.cu")"));
  EXPECT_THAT(log, HasSubstr(R"("uri": "near.cu")"));
  EXPECT_THAT(log, Not(HasSubstr("region")));
}

}  // namespace
}  // namespace muster::check
