#include "check/command/schedules.hpp"

#include <fmt/core.h>
#include <sys/wait.h>

#include <algorithm>
#include <cstring>
#include <sstream>

#include "check/command/compile.hpp"
#include "check/command/console.hpp"
#include "check/command/refusals.hpp"
#include "check/command/stand_ins.hpp"
#include "check/command/symbols.hpp"
#include "check/report/merge.hpp"

namespace muster::check {
namespace {

namespace fs = std::filesystem;
using namespace std::chrono_literals;
using std::chrono::steady_clock;
using seconds = std::chrono::duration<double>;

constexpr auto time_to_stop_itself = 2s;  // for the runtime, which can say where the kernel was
constexpr auto time_for_stragglers = 1s;  // for what a program leaves running when it exits
constexpr int status_of_missing_library = 127;

programs programs_for(const options& chosen, workshop& shop) {
  if (chosen.source) return compile(chosen, *chosen.source, shop);
  return {{chosen.after_dashes, ""}, {chosen.after_dashes, ""}};
}

moment deadline_after(double limit) {
  if (limit == 0) return moment::max() - time_to_stop_itself;
  return steady_clock::now() + std::chrono::duration_cast<steady_clock::duration>(seconds{limit});
}

std::string describe(const ending& end) {
  if (WIFEXITED(end.wait_status)) return fmt::format("exited with status {}", WEXITSTATUS(end.wait_status));
  const int signal = WTERMSIG(end.wait_status);
  return fmt::format("was killed by signal {} ({})", signal, strsignal(signal));
}

// Many threads or processes may give the same reason.
void add_distinct(std::vector<event>& all, const std::vector<event>& more) {
  for (const event& reason : more) {
    if (std::ranges::find(all, reason.what, &event::what) == all.end()) all.push_back(reason);
  }
}

class scheduler {
 public:
  explicit scheduler(const options& chosen) : chosen_(chosen) { checked_.architecture = chosen.architecture; }

  outcome run_all(suppressions& allowed) {
    for (std::uint64_t done = 0; done < chosen_.schedules && is_worth_going_on(); ++done) {
      if (done > 0 && steady_clock::now() >= deadline_) {
        checked_.not_checked.push_back(time_limit_reason());
      } else {
        run(chosen_.seed + done);
      }
    }
    checked_.reports = merge(findings_, allowed);
    // An error, such as a deadlock, may have ended the kernel.
    if (left_a_kernel_unfinished_ && status_of(checked_) == exit_status::clean) {
      checked_.not_checked.push_back(
          {"A kernel started and never ended. Wait for it before the program exits.", {}});
    }
    return checked_;
  }

 private:
  [[nodiscard]] bool is_worth_going_on() const {
    return checked_.not_checked.empty() && (checked_.runs.empty() || checked_.runs.back().launches > 0);
  }

  [[nodiscard]] fs::path journal_path() const { return shop_.scratch.path() / "journal"; }
  [[nodiscard]] fs::path errors_path() const { return shop_.scratch.path() / "errors"; }

  [[nodiscard]] event time_limit_reason() const {
    return {fmt::format("The time limit of {} s was reached. Use a smaller input, or raise --time-limit.",
                        chosen_.time_limit),
            {}};
  }

  command command_for(const program& built, std::uint64_t schedule) {
    const settings told{journal_path(), schedule, chosen_.architecture, chosen_.multiprocessors,
                        chosen_.time_limit == 0 ? 0 : seconds{deadline_.time_since_epoch()}.count()};
    command wanted{built.arguments, environment_, input_.begin_run()};
    wanted.environment[settings_variable] = to_text(told);
    if (!checked_.runs.empty()) {
      wanted.output = "/dev/null";
      wanted.errors = errors_path();
    }
    return wanted;
  }

  // False if the time ran out. A process in the background counts as long as it uses the runtime.
  bool see_out(pid_t process) {
    const moment last_moment = deadline_ + time_to_stop_itself;
    if (!shop_.processes.wait_until(process, last_moment, &input_)) return false;
    while (!shop_.processes.wait_for_all(steady_clock::now() + time_for_stragglers, &input_) &&
           is_in_use(journal_path())) {
      if (steady_clock::now() >= last_moment) return false;
    }
    return true;
  }

  void run(std::uint64_t schedule) {
    const program& built = schedule % 2 == 0 ? programs_.for_even_schedules : programs_.for_odd_schedules;
    fs::remove(journal_path());
    fs::remove(errors_path());
    const moment start = steady_clock::now();
    const pid_t process = shop_.processes.start(command_for(built, schedule));
    const bool in_time = see_out(process);
    const seconds taken = steady_clock::now() - start;
    shop_.processes.kill_all();
    input_.end_run();
    const ending end = shop_.processes.wait(process);

    journal_contents record = read_journal(journal_path());
    symbols_.resolve(record);
    checked_.runs.push_back({schedule, built.build, record.kernels_started, record.thread_instructions,
                             record.seconds, taken.count(), end.peak_bytes});
    if (record.not_checked.empty()) record.not_checked = unrecorded_reasons(record, built, end, in_time);
    add_distinct(checked_.not_checked, record.not_checked);
    note_failure(record, end);
    left_a_kernel_unfinished_ |= record.kernels_ended < record.kernels_started;
    findings_.push_back(std::move(record.findings));
  }

  std::vector<event> unrecorded_reasons(const journal_contents& record, const program& built,
                                        const ending& end, bool in_time) {
    if (!in_time) return {time_limit_reason()};
    const bool ran_kernels = record.kernels_started > 0;
    if (!record.denials.empty() && !(ran_kernels && end.succeeded())) return record.denials;
    if (ran_kernels || !(end.succeeded() || WEXITSTATUS(end.wait_status) == status_of_missing_library))
      return {};
    if (const std::optional<std::string> reason = refusal_by_linking(built.arguments.front()))
      return {{*reason, {}}};
    if (!end.succeeded()) return {};
    return {
        {"No kernel ran, so there was nothing to check. Give the program an input that launches one.", {}}};
  }

  // The stand-in driver never hears of a library that the loader couldn't find.
  std::optional<std::string> refusal_by_linking(const std::string& path) {
    std::istringstream table{shop_.ask({"readelf", "--dynamic", "--", path}).value_or("")};
    for (std::string line; std::getline(table, line);) {
      if (line.find("(NEEDED)") == std::string::npos) continue;
      line.pop_back();  // "... Shared library: [NAME]"
      if (std::optional<std::string> reason = refusal_of_library(line.substr(line.find('[') + 1)))
        return reason;
    }
    return std::nullopt;
  }

  // Only the first run to fail is described. One that wasn't checked was stopped or misled by us.
  void note_failure(const journal_contents& record, const ending& end) {
    if (!checked_.failures.empty() || (end.succeeded() && record.failures.empty())) return;
    add_distinct(checked_.failures, record.failures);
    if (!record.not_checked.empty()) return;
    const std::uint64_t schedule = checked_.runs.back().schedule;
    if (checked_.runs.size() > 1 && fs::file_size(errors_path()) > 0) {
      say(fmt::format("the program's standard error in schedule {}:", schedule));
      const std::string errors = read_file(errors_path());
      print(errors.ends_with('\n') ? errors : errors + '\n');
    }
    checked_.failures.push_back(
        {fmt::format("The program {0} in schedule {1}; repeat with --seed {1} --schedules 1.",
                     end.succeeded() ? "had a kernel fail" : describe(end), schedule),
         {}});
  }

  const options& chosen_;
  workshop shop_;
  std::map<std::string, std::string> environment_ = stand_in_environment(shop_.scratch.path());
  programs programs_ = programs_for(chosen_, shop_);
  moment deadline_ = deadline_after(chosen_.time_limit);
  symbol_table symbols_{programs_, shop_};
  repeated_input input_;
  std::vector<std::vector<finding>> findings_;  // of each run
  bool left_a_kernel_unfinished_ = false;
  outcome checked_;
};

}  // namespace

outcome run_schedules(const options& chosen, suppressions& allowed) {
  return scheduler{chosen}.run_all(allowed);
}

}  // namespace muster::check
