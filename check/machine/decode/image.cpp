// Textures and surfaces.

#include <algorithm>

#include "check/machine/decode/builder.hpp"

namespace muster::check {
namespace {

// The object and its coordinates, with the layer last.
operation& emit_lookup(builder& out, action does, const ptx::operand& address,
                       const std::vector<slot>& results) {
  const bool is_layered = out.has("a1d") || out.has("a2d");
  std::size_t axes = 0;
  if (out.has("1d")) axes = 1;
  if (out.has("2d") || out.has("a1d")) axes = 2;
  if (out.has("3d") || out.has("a2d")) axes = 3;
  if (axes == 0 || address.kind != ptx::form::address || address.parts.size() != 2) throw refusal{};
  const std::vector<const ptx::operand*> coordinates = flattened(address.parts[1]);
  if (coordinates.size() < axes) throw refusal{};

  std::vector<slot> sources{out.source(address.parts[0])};
  for (std::size_t axis = 0; axis < axes; ++axis) sources.push_back(out.source(*coordinates[axis]));
  if (is_layered) std::rotate(sources.begin() + 1, sources.begin() + 2, sources.end());
  operation& step = out.emit(does, results, sources);
  step.axes = axes;
  step.is_layered = is_layered;
  return step;
}

void decode_texture(builder& out) {
  if (out.operand(0).kind != ptx::form::vector || out.operands() != 2 || !out.has("v4") || out.has("f16"))
    throw refusal{};
  std::vector<slot> results;
  for (const ptx::operand& part : out.operand(0).parts) results.push_back(out.result(part));
  emit_lookup(out, action::fetch_texel, out.operand(1), results).has_float_coordinates =
      out.instruction().modifiers.back() == "f32";
}

// An ordinary access, for the lanes whose coordinates give an address.
void decode_surface(builder& out, bool loads) {
  if (!out.has("b") || out.instruction().guard.kind != ptx::form::sink) throw refusal{};
  const slot address = out.temporary();
  const slot is_inside = out.temporary();
  operation& lookup =
      emit_lookup(out, action::locate_in_surface, out.operand(loads ? 1 : 0), {address, is_inside});
  set_shape(out, lookup);
  lookup.manner.kind = loads ? access_kind::read : access_kind::write;
  if (out.has("clamp")) lookup.outside = surface_edge::clamp;
  if (out.has("zero")) lookup.outside = surface_edge::zero;

  std::vector<slot> results;
  std::vector<slot> sources{address};
  for (const ptx::operand* part : flattened(out.operand(loads ? 0 : 1))) {
    if (loads)
      results.push_back(out.copy(out.result(*part), zero_slot));
    else
      sources.push_back(out.source(*part));
  }
  operation& step = out.emit(action::access, results, sources);
  set_shape(out, step);
  step.manner.kind = loads ? access_kind::read : access_kind::write;
  step.is_guarded = true;
  step.guard = is_inside;
  if (step.elements != results.size() + sources.size() - 1) throw refusal{};
}

}  // namespace

bool decode_image(builder& out) {
  const std::string& opcode = out.instruction().opcode;
  if (opcode == "tex")
    decode_texture(out);
  else if (opcode == "suld" || opcode == "sust")
    decode_surface(out, opcode == "suld");
  else
    return false;
  return true;
}

}  // namespace muster::check
