// The file has one JSON object on each line.

#include "check/report/journal.hpp"

#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <map>
#include <system_error>
#include <utility>

#include <nlohmann/json.hpp>

namespace muster::check {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(frame, file, line, column, function, object, offset)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(event, what, frames)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(finding, broken, message, events, kernel, subject, notes, fix, count)

namespace {

using nlohmann::json;

// JSON holds only UTF-8 and a file's name is any bytes, so each byte is stored as the character of its
// number.
std::string bytes_to_characters(const std::string& bytes) {
  std::string characters;
  for (const unsigned char byte : bytes) {
    if (byte >= 0x80) characters += static_cast<char>(0xC0 | byte >> 6);
    characters += static_cast<char>(byte >= 0x80 ? byte & 0xBF : byte);
  }
  return characters;
}

std::string characters_to_bytes(const std::string& characters) {
  std::string bytes;
  for (std::size_t at = 0; at < characters.size(); ++at) {
    const auto first = static_cast<unsigned char>(characters[at]);
    bytes += static_cast<char>(first >= 0x80 ? first << 6 | (characters[++at] & 0x3F) : first);
  }
  return bytes;
}

void convert_strings(json& root, std::string (*convert)(const std::string&)) {
  for (std::vector<json*> pending{&root}; !pending.empty();) {
    json& value = *pending.back();
    pending.pop_back();
    if (value.is_string()) value = convert(value.get<std::string>());
    if (!value.is_structured()) continue;
    for (json& member : value) pending.push_back(&member);
  }
}

// One write for each entry, so that the entries of several processes don't mix.
void append(int file, json entry) {
  convert_strings(entry, bytes_to_characters);
  const std::string line = entry.dump() + '\n';
  if (std::cmp_equal(write(file, line.data(), line.size()), line.size())) return;
  // Going on could make a run with faults look clean.
  std::perror("muster-check: can't write to the journal");
  std::_Exit(EXIT_FAILURE);
}

class journal_reader {
 public:
  explicit journal_reader(journal_contents& contents) : contents_(contents) {}

  void read(const json& entry) {
    const auto kind = entry.at("kind").get<std::string>();
    if (kind == "finding") {
      auto found = entry.at("finding").get<finding>();
      if (found.broken < rule::race || found.broken > rule::wrapping_counter) found.broken = rule::race;
      positions_[identity(entry)] = contents_.findings.size();
      contents_.findings.push_back(std::move(found));
    } else if (kind == "recount") {
      const auto position = positions_.find(identity(entry));
      if (position != positions_.end()) entry.at("count").get_to(contents_.findings[position->second].count);
    } else if (kind == "kernel_started") {
      ++contents_.kernels_started;
    } else if (kind == "kernel_ended") {
      ++contents_.kernels_ended;
      contents_.thread_instructions += entry.at("thread_instructions").get<std::uint64_t>();
      contents_.seconds += entry.at("seconds").get<double>();
    } else if (kind == "not_checked_for_now") {
      provisional_.emplace(identity(entry), entry.at("reason").get<event>());
    } else if (kind == "withdraw") {
      // After an exec the numbers start again, so it is the latest of that number.
      const auto [first, end] = provisional_.equal_range(identity(entry));
      if (first != end) provisional_.erase(std::prev(end));
    } else if (kind == "denied") {
      contents_.denials.push_back(entry.at("reason").get<event>());
    } else {
      auto& reasons = kind == "program_failed" ? contents_.failures : contents_.not_checked;
      reasons.push_back(entry.at("reason").get<event>());
    }
  }

  void finish() {
    for (const auto& [identity, reason] : provisional_) contents_.not_checked.push_back(reason);
  }

 private:
  using process_and_number = std::pair<pid_t, std::uint64_t>;

  static process_and_number identity(const json& entry) {
    return {entry.at("process").get<pid_t>(), entry.at("number").get<std::uint64_t>()};
  }

  journal_contents& contents_;
  std::map<process_and_number, std::size_t> positions_;
  std::multimap<process_and_number, event> provisional_;
};

}  // namespace

journal::journal(const std::string& path)
    : file_(open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, S_IRUSR | S_IWUSR)) {
  if (file_ < 0) throw std::system_error(errno, std::generic_category(), "can't open " + path);
  flock(file_, LOCK_SH);
}

journal::~journal() { close(file_); }

std::uint64_t journal::add(const finding& found) {
  append(file_, {{"kind", "finding"}, {"process", getpid()}, {"number", findings_}, {"finding", found}});
  return findings_++;
}

// Writing changes the journal, if none of its members.
// NOLINTBEGIN(readability-make-member-function-const)

void journal::recount(std::uint64_t number, std::uint64_t count) {
  append(file_, {{"kind", "recount"}, {"process", getpid()}, {"number", number}, {"count", count}});
}

void journal::kernel_started() { append(file_, {{"kind", "kernel_started"}}); }

void journal::kernel_ended(std::uint64_t thread_instructions, double seconds) {
  append(file_,
         {{"kind", "kernel_ended"}, {"thread_instructions", thread_instructions}, {"seconds", seconds}});
}

void journal::not_checked(const event& reason) {
  append(file_, {{"kind", "not_checked"}, {"reason", reason}});
}

std::uint64_t journal::not_checked_for_now(const event& reason) {
  const std::uint64_t number = provisional_reasons_++;
  append(file_,
         {{"kind", "not_checked_for_now"}, {"process", getpid()}, {"number", number}, {"reason", reason}});
  return number;
}

void journal::withdraw(std::uint64_t number) {
  append(file_, {{"kind", "withdraw"}, {"process", getpid()}, {"number", number}});
}

void journal::denied(const event& reason) { append(file_, {{"kind", "denied"}, {"reason", reason}}); }

void journal::program_failed(const event& reason) {
  append(file_, {{"kind", "program_failed"}, {"reason", reason}});
}

// NOLINTEND(readability-make-member-function-const)

journal_contents read_journal(const std::string& path) {
  journal_contents contents;
  journal_reader reader{contents};
  std::ifstream file{path};
  for (std::string line; std::getline(file, line);) {
    try {
      json entry = json::parse(line);
      convert_strings(entry, characters_to_bytes);
      reader.read(entry);
    } catch (const json::exception&) {
      contents.not_checked.push_back(
          {"Part of the run's record is damaged. See that the folder for temporary files has room.", {}});
    }
  }
  reader.finish();
  return contents;
}

bool is_in_use(const std::string& journal_path) {
  const int file = open(journal_path.c_str(), O_RDWR | O_CLOEXEC);
  if (file < 0) return false;
  const bool locked = flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
  close(file);
  return locked;
}

}  // namespace muster::check
