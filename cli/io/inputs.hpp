#pragma once

#include <string>
#include <vector>

namespace muster::cli {

// The arguments in order, with each folder replaced by the images directly in it, sorted by name. A folder
// with no images stays in the list, to fail in its turn.
std::vector<std::string> list_inputs(const std::vector<std::string>& arguments);

}  // namespace muster::cli
