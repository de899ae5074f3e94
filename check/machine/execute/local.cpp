// Local memory, which lies in a warp's rows beside its registers.

#include "check/machine/addresses.hpp"
#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

// The row that an element is in, and its place in the row.
struct field {
  slot place;
  unsigned shift;
  std::uint64_t mask;
};

field field_at(std::uint64_t offset, const operation& step, int element) {
  const std::uint64_t byte = offset + static_cast<std::uint64_t>(element) * step.element_bytes;
  return {static_cast<slot>(byte / bytes_per_row), static_cast<unsigned>(byte % bytes_per_row * 8),
          low_bits(step.element_bytes * 8)};
}

memory_label label_near(const call_path& from, std::uint64_t address) {
  memory_label label;
  label.space = memory_space::local;
  const call_path* path = &from;
  while (path->depth > plot_of(local_window, address)) path = path->caller;
  const function_code& function = *path->function;
  label.is_freed = path->depth != plot_of(local_window, address);
  label.offset = static_cast<std::int64_t>(local_offset(address) - function.first_local_byte);
  label.size = function.end_local_byte - function.first_local_byte;
  return label;
}

}  // namespace

std::uint64_t local_offset(std::uint64_t address) {
  return address - local_window.first - start_of_plot(plot_of(local_window, address));
}

const call_path* local_owner(const call_path& from, std::uint64_t address, std::uint64_t bytes) {
  const std::uint64_t depth = plot_of(local_window, address);
  const call_path* path = &from;
  while (path->depth > depth) path = path->caller;
  const std::uint64_t offset = local_offset(address);
  const function_code& function = *path->function;
  const bool is_inside = offset >= function.first_local_byte && offset < function.end_local_byte &&
                         offset + bytes <= function.end_local_byte;
  return path->depth == depth && is_inside ? path : nullptr;
}

void take_local_address(const cursor& at) {
  const std::uint64_t address = local_window.first + start_of_plot(at.active.path->depth) + at.step->offset;
  row& result = at.result(0);
  for_lanes(at.lanes, [&](int lane) { result[lane] = address; });
  at.clear_result_taints(at.lanes);
}

void load_from_frame(const cursor& at, const call_path& path, std::uint64_t offset, lane_mask lanes) {
  const operation& step = *at.step;
  const frame_view memory{at.grid, at.owner, path};
  for (int element = 0; element < step.elements; ++element) {
    const auto [place, shift, mask] = field_at(offset, step, element);
    const row& words = memory.read(place);
    const std::uint64_t sign = step.is_signed ? mask / 2 + 1 : 0;
    row& result = at.result(element);
    for_lanes(lanes, [&](int lane) { result[lane] = ((words[lane] >> shift & mask) ^ sign) - sign; });
    at.frame.clear_taint(step.results[element], lanes);
    each_lane(memory.tainted(place) & lanes, [&](int lane) {
      const std::uint64_t unknown =
          extended(memory.unknown_bits(place, lane) >> shift, step.element_bytes, step.is_signed);
      at.frame.set_taint(step.results[element], lane, unknown, memory.origin(place, lane));
    });
  }
}

void store_to_frame(const cursor& at, const call_path& path, std::uint64_t offset, lane_mask lanes) {
  const operation& step = *at.step;
  const frame_view memory{at.grid, at.owner, path};
  for (int element = 0; element < step.elements; ++element) {
    const auto [place, shift, mask] = field_at(offset, step, element);
    const slot source = step.sources[step.source_count - step.elements + element];
    const row& values = at.frame.read(source);
    const std::uint64_t kept = ~(mask << shift);
    row& words = memory.write(place);
    for_lanes(lanes, [&](int lane) { words[lane] = (words[lane] & kept) | (values[lane] & mask) << shift; });
    each_lane((memory.tainted(place) | at.frame.tainted(source)) & lanes, [&](int lane) {
      const std::uint64_t unknown = (at.frame.unknown_bits(source, lane) & mask) << shift;
      memory.set_taint(place, lane, (memory.unknown_bits(place, lane) & kept) | unknown,
                       unknown != 0 ? at.frame.origin(source, lane) : memory.origin(place, lane));
    });
  }
}

void access_local(const cursor& at, const row& addresses, lane_mask lanes) {
  const operation& step = *at.step;
  if (step.manner.kind == access_kind::update)
    at.refuse("an atomic on local memory, which CUDA leaves undefined");
  while (lanes != 0) {
    const std::uint64_t address = addresses[first_lane(lanes)];
    std::uint64_t differences = 0;
    for_lanes(lanes, [&](int lane) { differences |= addresses[lane] ^ address; });
    const lane_mask alike =
        differences == 0 ? lanes : lanes_where(lanes, [&](int lane) { return addresses[lane] == address; });
    lanes &= ~alike;
    const call_path* path = local_owner(*at.active.path, address, step.bytes());
    if (path == nullptr || (address & (step.bytes() - 1)) != 0) {
      reject(at, {at.who(alike), path == nullptr ? access_fault::outside : access_fault::misaligned,
                  step.manner.kind, step.bytes(), label_near(*at.active.path, address)});
    } else if (step.manner.kind == access_kind::read) {
      load_from_frame(at, *path, local_offset(address), alike);
    } else {
      store_to_frame(at, *path, local_offset(address), alike);
    }
  }
}

}  // namespace muster::check
