#pragma once

#include <functional>
#include <string>
#include <vector>

namespace muster::cli {

// Image libraries print their warnings to standard error, with no file name. Calls `decode`, and adds to
// `lines` each distinct line that this thread printed meanwhile, even if it throws.
void collect_decoder_messages(std::vector<std::string>& lines, const std::function<void()>& decode);

// Call this before starting threads that decode.
void prepare_to_collect_decoder_messages();

}  // namespace muster::cli
