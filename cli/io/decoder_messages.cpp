// Threads share one descriptor, so redirecting that couldn't tell their files apart. Instead stderr and
// std::cerr become unbuffered streams whose writes run on the thread that prints.

#include "io/decoder_messages.hpp"

#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <exception>
#include <iostream>
#include <mutex>
#include <sstream>

namespace muster::cli {
namespace {

// Where this thread's messages go, or null for the real standard error.
std::string*& collector() {
  thread_local std::string* text = nullptr;
  return text;
}

ssize_t route(void* /*cookie*/, const char* bytes, std::size_t count) {
  if (collector() == nullptr) return std::max<ssize_t>(write(STDERR_FILENO, bytes, count), 0);
  collector()->append(bytes, count);
  return static_cast<ssize_t>(count);
}

class routing_buffer : public std::streambuf {
 protected:
  std::streamsize xsputn(const char* bytes, std::streamsize count) override {
    route(nullptr, bytes, static_cast<std::size_t>(count));
    return count;
  }

  int_type overflow(int_type character) override {
    const char byte = traits_type::to_char_type(character);
    if (character != traits_type::eof()) route(nullptr, &byte, 1);
    return traits_type::not_eof(character);
  }
};

void reroute_standard_error() {
  std::FILE* const stream = fopencookie(nullptr, "w", {nullptr, route, nullptr, nullptr});
  if (stream == nullptr || std::setvbuf(stream, nullptr, _IONBF, 0) != 0) throw std::bad_alloc{};
  stderr = stream;
  // Never freed, as std::cerr is flushed after static objects are gone.
  static auto* const buffer = new routing_buffer;
  std::cerr.rdbuf(buffer);
}

}  // namespace

void prepare_to_collect_decoder_messages() {
  static std::once_flag once;
  std::call_once(once, reroute_standard_error);
}

void collect_decoder_messages(std::vector<std::string>& lines, const std::function<void()>& decode) {
  prepare_to_collect_decoder_messages();
  std::string text;
  std::exception_ptr failure;
  collector() = &text;
  try {
    decode();
  } catch (...) {
    failure = std::current_exception();
  }
  collector() = nullptr;

  std::istringstream stream{text};
  for (std::string line; std::getline(stream, line);) {
    if (!line.empty() && std::ranges::find(lines, line) == lines.end()) lines.push_back(line);
  }
  if (failure) std::rethrow_exception(failure);
}

}  // namespace muster::cli
