#include "io/output_file.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <cerrno>
#include <charconv>
#include <climits>
#include <csignal>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <system_error>
#include <utility>

#include "errors.hpp"

namespace muster::cli {
namespace {

namespace fs = std::filesystem;

constexpr int most_links = 40;  // as many as Linux follows
constexpr mode_t permission_bits = 0777;
constexpr mode_t new_file_permissions = 0666;

// The signal handler may run on any thread at any time, so it reads only memory that is never freed.
struct unfinished_file {
  std::atomic<bool> exists = false;  // set after `path` is written, and cleared before it is reused
  std::array<char, PATH_MAX> path{};
};

// The table and one picture are open at once.
std::array<unfinished_file, 2>& unfinished_files() {
  static constinit std::array<unfinished_file, 2> files;
  return files;
}

void remember_unfinished(const std::string& path) {
  for (unfinished_file& file : unfinished_files()) {
    if (file.exists) continue;
    file.path[path.copy(file.path.data(), file.path.size() - 1)] = '\0';
    file.exists = true;
    return;
  }
}

void forget_unfinished(const std::string& path) {
  for (unfinished_file& file : unfinished_files()) {
    if (path == file.path.data()) file.exists = false;
  }
}

// A file mustn't be created between the handler's look at the list and the end of the process.
enum class activity : std::uint8_t { idle, creating, stopping };

void begin(activity wanted) noexcept {
  static constinit std::atomic<activity> current = activity::idle;
  if (wanted == activity::idle) {
    current = wanted;
    return;
  }
  for (activity seen = activity::idle; !current.compare_exchange_weak(seen, wanted); seen = activity::idle) {
    if (seen == activity::stopping && wanted == activity::stopping) return;
  }
}

// mkstemp, and an interrupt removes the file from the moment that it exists.
int create_unfinished(std::string& pattern) {
  sigset_t all{};
  sigset_t before{};
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);  // or a handler on this thread would wait for it for ever
  begin(activity::creating);
  const int descriptor = mkstemp(pattern.data());
  if (descriptor >= 0) remember_unfinished(pattern);
  begin(activity::idle);
  pthread_sigmask(SIG_SETMASK, &before, nullptr);
  return descriptor;
}

void remove_unfinished_and_stop(int signal) {
  begin(activity::stopping);
  for (const unfinished_file& file : unfinished_files()) {
    if (file.exists) unlink(file.path.data());
  }
  static_cast<void>(std::signal(signal, SIG_DFL));
  static_cast<void>(std::raise(signal));
}

// The descriptor that `path` stands for, if it is one of this process's own.
std::optional<int> descriptor_named_by(const fs::path& path) {
  std::error_code ignored;
  if (!fs::equivalent(path.parent_path(), "/proc/self/fd", ignored)) return std::nullopt;
  const std::string name = path.filename().string();
  int descriptor = -1;
  std::from_chars(name.data(), name.data() + name.size(), descriptor);
  return descriptor;
}

mode_t permissions_for(const fs::path& target) {
  struct stat existing{};
  if (stat(target.c_str(), &existing) == 0) return existing.st_mode & permission_bits;
  const mode_t withheld = umask(0);
  umask(withheld);
  return new_file_permissions & ~withheld;
}

}  // namespace

fs::path landing_place(const std::string& path) {
  if (path == "-") return "/proc/self/fd/1";
  fs::path place = path;
  std::error_code ignored;
  for (int links = 0; links < most_links && fs::is_symlink(place, ignored); ++links) {
    if (descriptor_named_by(place)) break;
    place = place.parent_path() / fs::read_symlink(place, ignored);
  }
  return place;
}

output_file::output_file(const std::string& path)
    : name_(path == "-" ? "standard output" : path), target_(landing_place(path)) {
  std::error_code ignored;
  const fs::file_type type = fs::status(target_, ignored).type();
  if (const std::optional<int> shared = path == "-" ? STDOUT_FILENO : descriptor_named_by(target_)) {
    descriptor_ = dup(*shared);
  } else if (type == fs::file_type::not_found || type == fs::file_type::regular) {
    // Renaming would get past a file's write protection.
    if (type == fs::file_type::regular && access(target_.c_str(), W_OK) != 0) fail();
    open_temporary();
  } else {
    descriptor_ = open(target_.c_str(), O_WRONLY | O_CLOEXEC);
  }
  if (descriptor_ < 0) fail();
}

output_file::~output_file() {
  if (descriptor_ >= 0) close(descriptor_);
  if (temporary_.empty()) return;
  unlink(temporary_.c_str());
  forget_unfinished(temporary_);
}

void output_file::open_temporary() {
  temporary_ = (target_.parent_path() / ".muster-XXXXXX").string();
  descriptor_ = create_unfinished(temporary_);
  if (descriptor_ < 0) fail();
  // A file system without permissions refuses this, and the file is still good.
  fchmod(descriptor_, permissions_for(target_));
}

bool output_file::is_terminal() const { return isatty(descriptor_) != 0; }

void output_file::write(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t written = ::write(descriptor_, bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    bytes.remove_prefix(static_cast<std::size_t>(std::max<ssize_t>(written, 0)));
  }
}

void output_file::commit() {
  // Some file systems report a full disk only on fsync or close.
  if (!temporary_.empty() && fsync(descriptor_) != 0) fail();
  if (close(std::exchange(descriptor_, -1)) != 0) fail();
  if (temporary_.empty()) return;
  if (rename(temporary_.c_str(), target_.c_str()) != 0) fail();
  forget_unfinished(std::exchange(temporary_, {}));
}

void output_file::fail() const {
  throw write_error{fmt::format("can't write {}: {}", name_, std::generic_category().message(errno))};
}

void write_result(const std::string& path, std::string_view bytes) {
  try {
    output_file file{path};
    file.write(bytes);
    file.commit();
  } catch (const write_error& error) {
    throw std::runtime_error{error.what()};
  }
}

void guard_outputs() {
  // If the caller closed standard error, an output would take its number, and the messages with it.
  for (const int standard : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO}) {
    if (fcntl(standard, F_GETFD) < 0) open("/dev/null", O_RDONLY);
  }
  for (const int signal : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(signal, SIG_IGN));
  for (const int signal : {SIGINT, SIGTERM, SIGHUP}) {
    // What the caller ignores, as nohup does, stays ignored.
    if (std::signal(signal, SIG_IGN) != SIG_IGN)
      static_cast<void>(std::signal(signal, remove_unfinished_and_stop));
  }
}

}  // namespace muster::cli
