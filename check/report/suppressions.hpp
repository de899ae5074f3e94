#pragma once

// A suppressions file has a rule and a pattern on each line. docs/muster-check.md describes it.

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "check/report/finding.hpp"

namespace muster::check {

class suppressions {
 public:
  suppressions() = default;

  // Throws std::invalid_argument, naming the first bad line.
  suppressions(std::string_view file_name, std::string_view text);

  // The first line that covers the finding, as "FILE:LINE: RULE PATTERN". All that do count as used.
  std::optional<std::string> match(const finding& found);

  [[nodiscard]] std::vector<std::string> unused() const;

 private:
  struct entry {
    std::string rule_id;
    std::string pattern;
    std::string description;
    bool used = false;
  };

  std::vector<entry> entries_;
};

}  // namespace muster::check
