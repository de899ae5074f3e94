// muster._native, which only the package itself uses.

#include <nanobind/stl/pair.h>
#include <nanobind/stl/string.h>

#include "bind.hpp"
#include "gpu.hpp"

namespace muster::python {
namespace {

using namespace nb::literals;

const char* name_of(error_code code) {
  switch (code) {
    case error_code::invalid_argument:
      return "invalid_argument";
    case error_code::wrong_memory:
      return "wrong_memory";
    case error_code::overlap:
      return "overlap";
    case error_code::too_large:
      return "too_large";
    case error_code::overflow:
      return "overflow";
    case error_code::incomplete:
      return "incomplete";
    case error_code::out_of_memory:
      return "out_of_memory";
    case error_code::no_device:
      return "no_device";
    case error_code::capture:
      return "capture";
    case error_code::cuda:
      break;
  }
  return "cuda";
}

void translate(const std::exception_ptr& thrown, void* /*payload*/) {
  try {
    std::rethrow_exception(thrown);
  } catch (const error& failure) {
    set_exception(
        nb::module_::import_("muster._errors").attr("from_library")(name_of(failure.code()), failure.what()));
  }
}

void bind_array(nb::module_& module) {
  nb::class_<array>{module, "Array"}
      .def(nb::init<nb::handle>())
      .def_prop_ro("shape", &array::shape, nb::sig("def shape(self) -> tuple[int, ...]"))
      .def_prop_ro("size", &array::item_count)
      .def_prop_ro("dtype", &array::dtype)
      .def_prop_ro("address", &array::start)
      .def_prop_ro("is_packed", &array::is_packed)
      .def_prop_ro("is_plain_image", &array::is_plain_image)
      .def("has_rows", &array::has_rows);
}

void bind_session(nb::module_& module) {
  nb::class_<bin_edges>{module, "Edges"};  // NOLINT(bugprone-unused-raii): it registers the type
  nb::class_<session>{module, "Session"}
      .def(nb::init<int, address>())
      .def("close", &session::close, "held"_a.none())
      .def_prop_ro("is_capturing", &session::is_capturing)
      .def(
          "copy",
          [](session& self, address to, address from, std::size_t bytes, std::size_t count,
             std::size_t to_pitch) { self.copy({to, from, bytes, count, to_pitch}); },
          "to"_a, "source"_a, "size"_a, "rows"_a = 1, "to_pitch"_a = 0)
      .def("zero", &session::zero)
      .def("zero_padding", &session::zero_padding)
      .def("make_edges", &session::make_edges)
      .def("states", &session::states)
      .def("set_states", &session::set_states);
}

// The results of an array library that can't allocate on a stream that we know.
struct device_memory {
  device_memory(int on_device, std::size_t bytes)
      : device(on_device), block(allocate_on_own_stream(on_device, bytes)) {}

  int device;
  std::shared_ptr<void> block;
};

nb::ndarray<nb::array_api> view_of(const device_memory& memory, std::size_t offset, std::uint8_t kind,
                                   std::uint8_t bits, const std::vector<std::size_t>& shape,
                                   const std::vector<std::int64_t>& strides) {
  return {static_cast<std::byte*>(memory.block.get()) + offset,
          shape.size(),
          shape.data(),
          nb::find(memory),
          strides.data(),
          {kind, bits, 1},
          nb::device::cuda::value,
          memory.device};
}

void bind_devices(nb::module_& module) {
  nb::class_<device_memory>{module, "DeviceMemory"}
      .def(nb::init<int, std::size_t>())
      .def_ro("device", &device_memory::device)
      .def_prop_ro("address",
                   [](const device_memory& self) { return reinterpret_cast<address>(self.block.get()); })
      .def("view", view_of, "offset"_a, "kind"_a, "bits"_a, "shape"_a, "strides"_a,
           nb::sig("def view(self, offset: int, kind: int, bits: int, shape: collections.abc.Sequence[int], "
                   "strides: collections.abc.Sequence[int]) -> typing.Any"));
  module.def("own_stream", [](int device) { return reinterpret_cast<address>(own_stream(device)); });
  module.def("wait_for_own_stream", [](int device, address waiter) {
    wait_for_own_stream(device, pointer_to<CUstream_st>(waiter));
  });
  module.def("gpu_scratch_bytes", gpu_scratch_bytes);
  module.def("release_ended_work", release_ended_work);
  module.def("release_memory", [] {
    release_cpu_memory();
    release_gpu_memory();
  });
  module.def("cuda_devices", [] {
    std::vector<std::tuple<int, std::string, int, int, std::size_t>> facts;
    for (const cuda_device& each : cuda_devices())
      facts.emplace_back(each.index, each.name, each.compute_capability, each.multiprocessors,
                         each.memory_bytes);
    return facts;
  });
  module.def("built_with_cuda", built_with_cuda);
  module.def("set_threads", set_threads);
  module.def("threads", threads);
}

}  // namespace
}  // namespace muster::python

NB_MODULE(_native, module) {  // NOLINT(readability-identifier-naming): Python chooses the name
  using namespace muster::python;
  // What a graph still holds when the process exits is no leak.
  nb::set_leak_warnings(false);
  nb::register_exception_translator(translate);
  bind_array(module);
  bind_session(module);
  bind_devices(module);
  bind_images(module);
  bind_lists(module);
  bind_counts(module);
  module.def("version", muster::version);
  module.attr("MAX_BATCH") = muster::max_batch;
  module.attr("MAX_BINS") = muster::max_bins;
  module.attr("MAX_ITEMS") = muster::max_items;
  module.attr("MAX_KEYPOINT_SIDE") = muster::max_keypoint_side;
}
