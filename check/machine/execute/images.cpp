// Point-sampled textures, and the addresses of a surface's elements.

#include <algorithm>
#include <cmath>
#include <cstring>
#include <optional>

#include "check/machine/execute/execute.hpp"

namespace muster::check {
namespace {

// Calls `visit` with each object that the lanes name, and the lanes that name it.
template <class Visit>
void for_each_image(const cursor& at, Visit visit) {
  for (int number = 0; number < at.step->source_count; ++number)
    check_initialised(at, at.step->sources[number], 32, at.lanes, use::address);
  const row& handles = at.source(0);
  for (lane_mask left = at.lanes; left != 0;) {
    const std::uint64_t handle = handles[first_lane(left)];
    const lane_mask lanes = lanes_where(left, [&](int lane) { return handles[lane] == handle; });
    left &= ~lanes;
    if (const auto found = at.grid.machine.images.find(handle); found != at.grid.machine.images.end())
      visit(found->second, lanes);
    else
      reject(at, {.who = at.who(lanes),
                  .fault = access_fault::bad_object,
                  .kind = at.step->manner.kind,
                  .near = {}});
  }
}

// A one-dimensional image's layers are slices, like any other's.
int axis_of(const operation& step, int coordinate) {
  return step.is_layered && coordinate == step.axes - 1 ? 2 : coordinate;
}

std::int64_t stride_of(const image& picture, int axis) {
  if (axis == 0) return picture.channels * picture.channel_bytes;
  return static_cast<std::int64_t>(axis == 1 ? picture.row_bytes : picture.row_bytes * picture.extent[1]);
}

// Nothing for the border.
std::optional<std::int64_t> sample_index(const image& texture, int axis, std::uint64_t coordinate,
                                         bool is_float) {
  const auto size = static_cast<std::int64_t>(texture.extent[axis]);
  edge_mode edge = texture.is_linear_memory ? edge_mode::border : texture.edges[axis];
  std::int64_t index = static_cast<std::int32_t>(coordinate);
  if (is_float) {
    double place = std::bit_cast<float>(static_cast<std::uint32_t>(coordinate));
    if (texture.normalises_coordinates) place *= static_cast<double>(size);
    constexpr double far = 0x1p60;
    index = std::isnan(place) ? 0 : static_cast<std::int64_t>(std::clamp(std::floor(place), -far, far));
  }
  if (edge != edge_mode::border && !(is_float && texture.normalises_coordinates)) edge = edge_mode::clamp;
  const std::int64_t in_two_copies = (index % (2 * size) + 2 * size) % (2 * size);
  switch (edge) {
    case edge_mode::clamp:
      return std::clamp<std::int64_t>(index, 0, size - 1);
    case edge_mode::wrap:
      return in_two_copies % size;
    case edge_mode::mirror:
      return in_two_copies < size ? in_two_copies : 2 * size - 1 - in_two_copies;
    default:
      return index >= 0 && index < size ? std::optional{index} : std::nullopt;
  }
}

std::optional<std::uint64_t> texel_address(const cursor& at, const image& texture, int lane) {
  const operation& step = *at.step;
  std::uint64_t address = texture.address;
  for (int coordinate = 0; coordinate < step.axes; ++coordinate) {
    const int axis = axis_of(step, coordinate);
    const std::uint64_t value = at.source(1 + coordinate)[lane];
    const std::optional<std::int64_t> index =
        step.is_layered && axis == 2
            ? std::clamp<std::int64_t>(static_cast<std::int32_t>(value), 0, texture.extent[2] - 1)
            : sample_index(texture, axis, value, step.has_float_coordinates);
    if (!index) return std::nullopt;
    address += *index * stride_of(texture, axis);
  }
  return address;
}

std::uint64_t bits_of(float value) { return std::bit_cast<std::uint32_t>(value); }

std::uint64_t channel_value(const image& texture, const std::uint8_t* bytes) {
  std::uint64_t stored = 0;
  std::memcpy(&stored, bytes, texture.channel_bytes);
  if (texture.kind == channel_kind::floating)
    return texture.channel_bytes == 2 ? bits_of(float_of_half(stored)) : stored;
  const bool is_signed = texture.kind == channel_kind::signed_integer;
  const std::uint64_t value = extended(stored, texture.channel_bytes, is_signed);
  if (!texture.normalises_values) return value;
  const auto top = static_cast<float>(low_bits(8 * texture.channel_bytes - (is_signed ? 1 : 0)));
  return bits_of(std::max(static_cast<float>(static_cast<std::int64_t>(value)) / top, -1.0F));
}

void read_texel(const cursor& at, const image& texture, const memory_access& access, int lane) {
  const storage& contents = *access.contents;
  for (int channel = 0; channel < texture.channels; ++channel) {
    const std::uint64_t offset =
        access.offsets[lane] + static_cast<std::uint64_t>(channel) * texture.channel_bytes;
    at.result(channel)[lane] = channel_value(texture, contents.bytes() + offset);
    if (contents.known() == nullptr || contents.known()[offset] == 0xff) continue;
    const origin_id earlier = contents.origin_at(offset);
    at.frame.set_taint(at.step->results[channel], lane, ~std::uint64_t{0},
                       earlier != 0 ? earlier : origin_for(at, lane, &access));
  }
}

// Nothing if it is outside. A surface's x counts bytes.
std::optional<std::uint64_t> element_address(const cursor& at, const image& surface, int lane) {
  const operation& step = *at.step;
  std::uint64_t address = surface.address;
  for (int coordinate = 0; coordinate < step.axes; ++coordinate) {
    const int axis = axis_of(step, coordinate);
    const auto size = static_cast<std::int64_t>(surface.extent[axis]);
    const std::int64_t last = axis == 0 ? size * stride_of(surface, 0) - step.bytes() : size - 1;
    const std::int64_t index = static_cast<std::int32_t>(at.source(1 + coordinate)[lane]);
    if (last < 0 || ((index < 0 || index > last) && step.outside != surface_edge::clamp)) return std::nullopt;
    address += std::clamp<std::int64_t>(index, 0, last) * (axis == 0 ? 1 : stride_of(surface, axis));
  }
  return address;
}

}  // namespace

void fetch_texel(const cursor& at) {
  for_each_image(at, [&](const image& texture, lane_mask lanes) {
    if (texture.interpolates) at.refuse("a texture with linear filtering");
    const bool gives_floats = texture.kind == channel_kind::floating || texture.normalises_values;
    row addresses{};
    const lane_mask inside = lanes_where(lanes, [&](int lane) {
      const std::optional<std::uint64_t> address = texel_address(at, texture, lane);
      addresses[lane] = address.value_or(0);
      return address.has_value();
    });
    for (int channel = 0; channel < at.step->result_count; ++channel) {
      // The border's bits are taken as they are, whatever the texture's type.
      std::uint64_t otherwise = channel < texture.channels ? bits_of(texture.border[channel]) : 0;
      if (channel == 3 && channel >= texture.channels) otherwise = gives_floats ? bits_of(1) : 1;
      each_lane(lanes, [&](int lane) { at.result(channel)[lane] = otherwise; });
    }
    at.clear_result_taints(lanes);
    for_each_part(at, addresses, inside, stride_of(texture, 0), {}, [&](const memory_access& access) {
      each_lane(access.who.lanes, [&](int lane) { read_texel(at, texture, access, lane); });
    });
  });
}

void locate_in_surface(const cursor& at) {
  for_each_image(at, [&](const image& surface, lane_mask lanes) {
    at.clear_result_taints(lanes);
    each_lane(lanes, [&](int lane) {
      const std::optional<std::uint64_t> address = element_address(at, surface, lane);
      at.result(0)[lane] = address.value_or(0);
      at.result(1)[lane] = address ? 1 : 0;
      if (address || at.step->outside != surface_edge::trap) return;
      const allocation* owner = at.grid.machine.global.nearest(surface.address);
      reject(at, {at.who(lane_bit(lane)), access_fault::outside_surface, at.step->manner.kind,
                  at.step->bytes(), owner == nullptr ? memory_label{} : label_of(*owner, 0)});
    });
  });
}

}  // namespace muster::check
