#pragma once

// Standard error: messages, and the progress bar beneath them. A message waits for its file's turn.

#include <cstddef>
#include <string_view>

namespace muster::cli {

// Prints "muster: MESSAGE" as one line, with control characters escaped. It is about the whole run, and so
// comes only once.
void say(std::string_view message);

// Prints "muster: PATH: MESSAGE", each time.
void say(std::string_view path, std::string_view message);

// Draws the bar, if standard error is a terminal. It stays until the next message or hide_progress.
void show_progress(std::size_t files_done, std::size_t files);
void hide_progress();

}  // namespace muster::cli
