#pragma once

#include <filesystem>
#include <string>
#include <string_view>

namespace muster::cli {

// A file that appears whole, on commit, or not at all. A link is followed, and remains a link. What can't be
// replaced is written as it is: a pipe, a device, an open descriptor such as /dev/stdout, or "-" for standard
// output. Every failure throws write_error. Only for the thread whose turn it is.
class output_file {
 public:
  explicit output_file(const std::string& path);
  output_file(const output_file&) = delete;
  output_file(output_file&&) = delete;
  output_file& operator=(const output_file&) = delete;
  output_file& operator=(output_file&&) = delete;
  ~output_file();

  [[nodiscard]] bool is_terminal() const;

  void write(std::string_view bytes);
  void commit();

 private:
  void open_temporary();
  [[noreturn]] void fail() const;

  std::string name_;
  std::filesystem::path target_;
  std::string temporary_;  // empty if the target is written in place
  int descriptor_ = -1;
};

// Writes one input's picture or raster. A failure fails that input and not the whole batch, so it is no
// write_error.
void write_result(const std::string& path, std::string_view bytes);

// Where writing to `path` would land: at the end of its links, even if no file is there yet.
std::filesystem::path landing_place(const std::string& path);

// Call this first. It makes a closed pipe or a file size limit an error to report, and has an interrupt
// remove unfinished files.
void guard_outputs();

}  // namespace muster::cli
