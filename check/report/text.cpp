#include "check/report/text.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "check/report/display.hpp"
#include "check/report/frames.hpp"
#include "check/report/rules.hpp"

namespace muster::check {
namespace {

constexpr int most_callers = 3;

// Parameters of the terminal's "select graphic rendition".
constexpr std::string_view bold = "1";
constexpr std::string_view red = "1;31";
constexpr std::string_view green = "1;32";
constexpr std::string_view magenta = "1;35";
constexpr std::string_view cyan = "1;36";

std::string location_of(const frame& place) {
  if (place.file.empty() && place.function.empty()) return "muster-check";
  if (place.file.empty()) return fmt::format("{}+{:#x}", bare_name(place.function), place.offset);
  std::string location = short_path(place.file);
  if (place.line != 0) location += fmt::format(":{}", place.line);
  if (place.line != 0 && place.column != 0) location += fmt::format(":{}", place.column);
  return location;
}

bool lacks_lines(const event& happened) {
  return !happened.frames.empty() && user_frame(happened).file.empty();
}

class page {
 public:
  explicit page(bool colour) : colour_(colour) {}

  void add_report(const report& merged, const outcome& checked) {
    const finding& found = merged.found;
    const event nothing;
    add_heading(user_frame(found.events.empty() ? nothing : found.events.front()),
                merged.is_error ? styled("error:", red) : styled("warning:", magenta),
                styled(found.message, bold) + fmt::format(" [{}]", id_of(found.broken)));
    add_notes(found.events);
    add_notes(found.notes);
    add_field("kernel", short_name(found.kernel));
    add_field("about", found.subject);
    add_field("seen", occurrences_of(merged, checked));
    add_field("fix", found.fix);
    if (std::ranges::any_of(found.events, lacks_lines)) {
      add_field("hint", "build with -lineinfo and -g to see files and lines");
    }
    text_ += '\n';
  }

  void add_reason(std::string_view label, const event& reason) {
    add_heading(user_frame(reason), styled(label, red), printable(reason.what));
    add_source_and_callers(reason);
  }

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  [[nodiscard]] std::string styled(std::string_view words, std::string_view style) const {
    return colour_ ? fmt::format("\x1b[{}m{}\x1b[0m", style, printable(words)) : printable(words);
  }

  void add_heading(const frame& place, const std::string& label, const std::string& message) {
    text_ += fmt::format("{} {} {}\n", styled(location_of(place) + ':', bold), label, message);
  }

  void add_field(std::string_view name, const std::string& value) {
    if (value.empty()) return;
    text_ += fmt::format("  {} {}\n", styled(fmt::format("{:<7}", fmt::format("{}:", name)), bold),
                         printable(value));
  }

  void add_notes(std::span<const event> events) {
    for (auto happened = events.begin(); happened != events.end(); ++happened) {
      add_heading(user_frame(*happened), styled("note:", cyan), printable(happened->what));
      // Two threads at the very same place share one quotation.
      const auto next = std::next(happened);
      if (next == events.end() ||
          !std::ranges::equal(happened->frames, next->frames, {}, location_of, location_of)) {
        add_source_and_callers(*happened);
      }
    }
  }

  void add_source_and_callers(const event& happened) {
    if (happened.frames.empty()) return;
    const frame& shown = user_frame(happened);
    if (const excerpt source = excerpt_of(shown); !source.text.empty()) {
      const std::string number = fmt::format("{:5}", shown.line);
      text_ += fmt::format("{} | {}\n", number, source.text);
      text_ += fmt::format("{:{}} | {}{}\n", "", number.size(), std::string(source.caret, ' '),
                           styled("^", green));
    }
    int callers = 0;
    for (const frame& caller : std::span{happened.frames}.subspan(&shown - happened.frames.data() + 1)) {
      if (is_toolkit(caller)) continue;
      if (++callers > most_callers) break;
      const bool has_both = !caller.file.empty() && !caller.function.empty();
      text_ +=
          fmt::format("        called from {}\n",
                      printable(location_of(caller) + (has_both ? " in " + bare_name(caller.function) : "")));
    }
  }

  bool colour_;
  std::string text_;
};

}  // namespace

std::string reports_as_text(const outcome& checked, bool colour) {
  page written{colour};
  for (const report& merged : checked.reports) {
    if (!merged.suppressed_by) written.add_report(merged, checked);
  }
  for (const event& reason : checked.failures) written.add_reason("failed:", reason);
  for (const event& reason : checked.not_checked) written.add_reason("not checked:", reason);
  return written.text();
}

std::string statistics_as_text(const outcome& checked) {
  std::string text;
  for (const schedule_run& run : checked.runs) {
    const double rate =
        run.kernel_seconds > 0 ? static_cast<double>(run.thread_instructions) / run.kernel_seconds : 0;
    text += fmt::format(
        "muster-check: schedule {}{}: {} thread-instructions in {:.3f} s, {:.1f} million a second; "
        "whole run {:.3f} s, peak memory {:.1f} MB\n",
        run.schedule, run.build.empty() ? "" : fmt::format(" ({} build)", run.build), run.thread_instructions,
        run.kernel_seconds, rate / 1e6, run.seconds, static_cast<double>(run.peak_bytes) / 1e6);
  }
  return text;
}

}  // namespace muster::check
