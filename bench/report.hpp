#pragma once

#include <optional>
#include <string>
#include <vector>

namespace muster::bench {

// A time to compare with, in microseconds.
struct peer {
  std::string name;
  double time = 0;
};

// A row meets its target if muster is at least `speedup` times as fast as the peer, and takes at most `time`.
struct target {
  std::optional<double> speedup = {};
  std::optional<double> time = {};
};

// A crop may take 1.3 times as long as the aligned image.
inline constexpr double crop_slowdown = 1.3;

// Prints Markdown tables, a row as soon as it is measured.
class report {
 public:
  explicit report(std::vector<std::string> wanted) : wanted_(std::move(wanted)) {}

  // Starts a table and returns true, unless the user asked only for other sections.
  [[nodiscard]] bool begin(const std::string& section, const std::string& title) const;

  // The same for a table of other columns, which print_row fills.
  [[nodiscard]] bool begin(const std::string& section, const std::string& title,
                           const std::vector<std::string>& columns) const;

  // Counts a target as met or missed, and returns its cell.
  [[nodiscard]] std::string verdict(const std::string& goal, bool met);

  void add(const std::string& work, double time, const std::optional<peer>& other = {}, target goal = {});
  void add_crop(const std::string& work, double time, double aligned_time);

  void finish() const;

 private:
  [[nodiscard]] bool start(const std::string& section, const std::string& title) const;
  void print(const std::string& work, double time, const std::optional<peer>& other, const std::string& goal,
             bool met);

  std::vector<std::string> wanted_;
  int met_ = 0;
  int missed_ = 0;
};

std::string microseconds(double time);
void print_row(const std::vector<std::string>& cells);

// Throws unless a result was right. Nothing is timed before its check.
void require(bool correct, const std::string& work);

void bench_cpu(report& results);
void bench_gpu(report& results);
void profile_calls();

}  // namespace muster::bench
