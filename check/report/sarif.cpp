#include "check/report/sarif.hpp"

#include <fmt/core.h>

#include <filesystem>
#include <nlohmann/json.hpp>
#include <set>

#include "check/report/display.hpp"
#include "check/report/frames.hpp"
#include "check/report/rules.hpp"

namespace muster::check {
namespace {

using nlohmann::json;

constexpr const char* working_directory_id = "SRCROOT";

std::string percent_encoded(std::string_view path) {
  constexpr std::string_view plain = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789-._~/";
  std::string encoded;
  for (const char byte : path) {
    encoded += plain.find(byte) != std::string_view::npos
                   ? std::string{byte}
                   : fmt::format("%{:02X}", static_cast<unsigned char>(byte));
  }
  return encoded;
}

json message(std::string_view text) { return {{"text", printable(text)}}; }

json artifact(const std::string& file) {
  const std::string path = short_path(file);
  if (path.starts_with('/')) return {{"uri", "file://" + percent_encoded(path)}};
  return {{"uri", percent_encoded(path)}, {"uriBaseId", working_directory_id}};
}

json location(const frame& place) {
  json described = json::object();
  if (!place.file.empty()) {
    json& physical = described["physicalLocation"];
    physical["artifactLocation"] = artifact(place.file);
    if (place.line != 0) physical["region"]["startLine"] = place.line;
    if (place.line != 0 && place.column != 0) physical["region"]["startColumn"] = place.column;
  }
  if (!place.function.empty()) {
    const json function{{"fullyQualifiedName", printable(short_name(place.function))}, {"kind", "function"}};
    described["logicalLocations"].push_back(function);
  }
  return described;
}

json location(const event& happened) {
  json described = location(user_frame(happened));
  described["message"] = message(happened.what);
  return described;
}

json stack(const event& happened) {
  json described{{"message", message(happened.what)}, {"frames", json::array()}};
  for (const frame& place : happened.frames) described["frames"].push_back({{"location", location(place)}});
  return described;
}

std::string full_message(const report& merged, const outcome& checked) {
  const finding& found = merged.found;
  std::string text = found.message + '.';
  if (!found.kernel.empty()) text += fmt::format(" Kernel: {}.", short_name(found.kernel));
  if (!found.subject.empty()) text += fmt::format(" About: {}.", found.subject);
  text += fmt::format(" Seen {}.", occurrences_of(merged, checked));
  return found.fix.empty() ? text : fmt::format("{} Fix: {}", text, found.fix);
}

json result(const report& merged, const outcome& checked) {
  const finding& found = merged.found;
  json described{{"ruleId", id_of(found.broken)},
                 {"ruleIndex", static_cast<int>(found.broken)},
                 {"level", merged.is_error ? "error" : "warning"},
                 {"message", message(full_message(merged, checked))},
                 {"occurrenceCount", std::max<std::uint64_t>(found.count, 1)},
                 {"locations", json::array()},
                 {"relatedLocations", json::array()},
                 {"suppressions", json::array()}};
  described["properties"]["schedule"] = checked.runs.at(merged.run).schedule;
  const auto add_related = [&](const event& happened) {
    json& related = described["relatedLocations"];
    related.push_back(location(happened));
    related.back()["id"] = related.size();  // the schema allows no two alike
  };
  std::set<std::string> stacks;
  for (const event& happened : found.events) {
    if (described["locations"].empty()) {
      described["locations"].push_back(location(happened));
    } else {
      add_related(happened);
    }
    // Nor may two stacks be alike.
    if (const json calls = stack(happened); stacks.insert(calls.dump()).second)
      described["stacks"].push_back(calls);
  }
  for (const event& note : found.notes) add_related(note);
  if (merged.suppressed_by) {
    described["suppressions"].push_back(
        {{"kind", "external"}, {"justification", printable(*merged.suppressed_by)}});
  }
  return described;
}

json tool(std::string_view version) {
  json driver{{"name", "muster-check"}, {"version", version}};
  for (std::size_t index = 0; index < rules.size(); ++index) {
    json described{{"id", rules.at(index).id}, {"shortDescription", message(rules.at(index).summary)}};
    described["defaultConfiguration"]["level"] = is_warning(static_cast<rule>(index)) ? "warning" : "error";
    driver["rules"].push_back(described);
  }
  return {{"driver", driver}};
}

json invocation(const outcome& checked) {
  json notifications = json::array();
  const auto notify = [&](const char* id, const event& reason) {
    json notification{{"level", "error"}, {"message", message(reason.what)}};
    notification["descriptor"]["id"] = id;
    if (!reason.frames.empty()) notification["locations"].push_back(location(user_frame(reason)));
    notifications.push_back(notification);
  };
  for (const event& reason : checked.not_checked) notify("not-checked", reason);
  for (const event& reason : checked.failures) notify("program-failed", reason);
  // A program with a fault may well fail, and the check has still done its job.
  const exit_status status = status_of(checked);
  return {{"executionSuccessful", checked.not_checked.empty() && status != exit_status::program_failed},
          {"exitCode", static_cast<int>(status)},
          {"exitCodeDescription", summary_of(checked)},
          {"toolExecutionNotifications", notifications}};
}

}  // namespace

std::string reports_as_sarif(const outcome& checked, std::string_view version) {
  json run{{"tool", tool(version)}, {"columnKind", "unicodeCodePoints"}, {"results", json::array()}};
  std::error_code ignored;
  run["originalUriBaseIds"][working_directory_id]["uri"] =
      "file://" + percent_encoded((std::filesystem::current_path(ignored) / "").string());
  run["invocations"].push_back(invocation(checked));
  for (const report& merged : checked.reports) run["results"].push_back(result(merged, checked));

  json log{{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"}, {"version", "2.1.0"}};
  log["runs"].push_back(run);
  return log.dump(2) + '\n';
}

}  // namespace muster::check
