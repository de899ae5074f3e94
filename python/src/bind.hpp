#pragma once

// The operations. Each takes a session, an input, an output and a dict of options.
// The Python side has checked each array's type, layout and device, and made the outputs.

#include <nanobind/stl/tuple.h>

#include "options.hpp"
#include "session.hpp"

namespace muster::python {

void bind_images(nb::module_& module);
void bind_lists(nb::module_& module);
void bind_counts(nb::module_& module);

// The width and the height of the options, for a batch.
inline extent extent_of(const options& given, int batch) {
  return {given.integer("width"), given.integer("height"), batch};
}

}  // namespace muster::python
