#include "check/report/settings.hpp"

#include <cstdlib>
#include <locale>
#include <sstream>

#include <fmt/core.h>

namespace muster::check {

// The path comes last, so it may hold any character.
std::string to_text(const settings& chosen) {
  return fmt::format("{} {} {} {} {}", chosen.schedule, chosen.architecture, chosen.multiprocessors,
                     chosen.deadline, chosen.journal_path);
}

std::optional<settings> settings_from_environment() {
  const char* text = std::getenv(settings_variable);
  if (text == nullptr) return std::nullopt;
  std::istringstream fields{text};
  fields.imbue(std::locale::classic());  // the checked program may have chosen another
  settings chosen;
  fields >> chosen.schedule >> chosen.architecture >> chosen.multiprocessors >> chosen.deadline;
  if (!std::getline(fields.ignore(), chosen.journal_path, '\0')) return std::nullopt;
  return chosen;
}

}  // namespace muster::check
