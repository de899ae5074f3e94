// Arrays, and texture and surface objects.

#include <algorithm>
#include <array>

#include "check/runtime/context.hpp"

using namespace muster::check;
using namespace muster::check::runtime;

namespace {

image image_of(const cudaChannelFormatDesc& format) {
  if (format.f > cudaChannelFormatKindNone)
    refuse(
        "An array or a texture has a packed or compressed format, which muster-check doesn't support. Use "
        "signed, unsigned or float channels.");
  const std::array bits{format.x, format.y, format.z, format.w};
  image made;
  made.channels = static_cast<int>(std::ranges::find(bits, 0) - bits.begin());
  made.channel_bytes = format.x / 8;
  const bool has_width =
      format.x == 16 || format.x == 32 || (format.x == 8 && format.f != cudaChannelFormatKindFloat);
  require(has_width && format.f != cudaChannelFormatKindNone && made.channels != 3 &&
              std::ranges::count(bits, format.x) == made.channels &&
              std::ranges::count(bits, 0) == std::ssize(bits) - made.channels,
          cudaErrorInvalidChannelDescriptor);
  if (format.f == cudaChannelFormatKindSigned) made.kind = channel_kind::signed_integer;
  if (format.f == cudaChannelFormatKindFloat) made.kind = channel_kind::floating;
  return made;
}

std::uint64_t element_bytes(const image& elements) { return elements.channels * elements.channel_bytes; }

cudaArray_t allocate_array(context& gpu, const cudaChannelFormatDesc& format, const cudaExtent& size,
                           unsigned flags) {
  gpu.captures.forbid_unsafe_call();
  if ((flags & (cudaArrayCubemap | cudaArraySparse | cudaArrayDeferredMapping)) != 0)
    refuse(
        "An array is a cubemap, sparse or mapped later, which muster-check doesn't support. Use a plain or "
        "a layered array.");
  image elements = image_of(format);
  const cudaDeviceProp& device = gpu.model.properties();
  const bool is_layered = (flags & cudaArrayLayered) != 0;
  require(size.width != 0 && (is_layered ? size.depth != 0 : size.depth == 0 || size.height != 0));
  require(std::cmp_less_equal(size.width, device.maxTexture2D[0]) &&
          std::cmp_less_equal(size.height, device.maxTexture2D[1]) &&
          std::cmp_less_equal(size.depth, device.maxTexture3D[2]));
  elements.extent = {size.width, std::max(size.height, 1UL), std::max(size.depth, 1UL)};
  elements.row_bytes = size.width * element_bytes(elements);
  elements.address = address_of(
      gpu.blocks.allocate(source::array, elements.row_bytes * elements.extent[1] * elements.extent[2]));
  return const_cast<cudaArray_t>(gpu.made.arrays.add(cuda_array{elements, format, size, flags}));
}

image in_linear_memory(const context& gpu, const void* first, const cudaChannelFormatDesc& format) {
  require(first != nullptr && address_of(first) % gpu.model.properties().textureAlignment == 0);
  image made = image_of(format);
  made.address = address_of(first);
  return made;
}

image image_of(const context& gpu, const cudaResourceDesc& resource) {
  if (resource.resType == cudaResourceTypeArray) return gpu.made.arrays.at(resource.res.array.array).elements;
  if (resource.resType == cudaResourceTypeLinear) {
    const auto& linear = resource.res.linear;
    image made = in_linear_memory(gpu, linear.devPtr, linear.desc);
    made.extent[0] = linear.sizeInBytes / element_bytes(made);
    made.row_bytes = linear.sizeInBytes;
    made.is_linear_memory = true;
    return made;
  }
  require(resource.resType == cudaResourceTypePitch2D);
  const auto& rows = resource.res.pitch2D;
  image made = in_linear_memory(gpu, rows.devPtr, rows.desc);
  require(rows.width != 0 && rows.height != 0 && rows.width <= rows.pitchInBytes / element_bytes(made) &&
          rows.pitchInBytes % gpu.model.properties().texturePitchAlignment == 0);
  made.extent = {rows.width, rows.height, 1};
  made.row_bytes = rows.pitchInBytes;
  return made;
}

// Only normalised coordinates wrap or mirror.
edge_mode edge_of(cudaTextureAddressMode mode, bool is_normalised) {
  if (mode == cudaAddressModeBorder) return edge_mode::border;
  if (mode == cudaAddressModeClamp || !is_normalised) return edge_mode::clamp;
  return mode == cudaAddressModeWrap ? edge_mode::wrap : edge_mode::mirror;
}

image sampled(image texture, const cudaTextureDesc& sampling) {
  if (sampling.sRGB != 0)
    refuse("A texture converts from sRGB, which muster-check doesn't support. Turn that off to check it.");
  const bool holds_floats = texture.kind == channel_kind::floating;
  texture.normalises_values = sampling.readMode == cudaReadModeNormalizedFloat;
  require(!texture.normalises_values || (!holds_floats && texture.channel_bytes < 4),
          cudaErrorInvalidNormSetting);
  if (texture.is_linear_memory) return texture;

  texture.interpolates = sampling.filterMode == cudaFilterModeLinear;
  require(!texture.interpolates || holds_floats || texture.normalises_values, cudaErrorInvalidFilterSetting);
  texture.normalises_coordinates = sampling.normalizedCoords != 0;
  for (std::size_t axis = 0; axis < texture.edges.size(); ++axis)
    texture.edges[axis] = edge_of(sampling.addressMode[axis], texture.normalises_coordinates);
  std::ranges::copy(sampling.borderColor, texture.border.begin());
  return texture;
}

cudaTextureObject_t add_object(context& gpu, const image& made, const image_object& description) {
  const cudaTextureObject_t handle = gpu.made.images.add(description);
  gpu.device.images()[handle] = made;
  return handle;
}

}  // namespace

cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind kind) {
  return {x, y, z, w, kind};
}

cudaError_t cudaMallocArray(cudaArray_t* array, const cudaChannelFormatDesc* format, size_t width,
                            size_t height, unsigned flags) {
  return answer(
      [&](context& gpu) { given(array) = allocate_array(gpu, given(format), {width, height, 0}, flags); });
}

cudaError_t cudaMalloc3DArray(cudaArray_t* array, const cudaChannelFormatDesc* format, cudaExtent size,
                              unsigned flags) {
  return answer([&](context& gpu) { given(array) = allocate_array(gpu, given(format), size, flags); });
}

cudaError_t cudaFreeArray(cudaArray_t array) {
  return answer([&](context& gpu) {
    if (array == nullptr) return;
    gpu.captures.forbid_unsafe_call();
    if (!gpu.made.arrays.contains(array))
      gpu.blocks.report("is given an array that is already freed, or was never made", "free it once",
                        nullptr);
    const std::uint64_t address = gpu.made.arrays.at(array).elements.address;
    gpu.made.arrays.erase(array);
    free_after_all_work(gpu, pointer_to(address), {source::array});
  });
}

cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc* format, cudaExtent* size, unsigned* flags,
                             cudaArray_t handle) {
  return answer([&](context& gpu) {
    const cuda_array& array = gpu.made.arrays.at(handle);
    store_if_asked(format, array.format);
    store_if_asked(size, array.extent);
    store_if_asked(flags, array.flags);
  });
}

cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc* format, cudaArray_const_t array) {
  return answer([&](context& gpu) { given(format) = gpu.made.arrays.at(array).format; });
}

cudaError_t cudaCreateTextureObject(cudaTextureObject_t* handle, const cudaResourceDesc* resource,
                                    const cudaTextureDesc* sampling, const cudaResourceViewDesc* view) {
  return answer([&](context& gpu) {
    if (view != nullptr)
      refuse("A texture has a resource view, which muster-check doesn't support. Pass null for it.");
    const image texture = sampled(image_of(gpu, given(resource)), given(sampling));
    given(handle) = add_object(gpu, texture, {*resource, *sampling});
  });
}

cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t* handle, const cudaResourceDesc* resource) {
  return answer([&](context& gpu) {
    require(given(resource).resType == cudaResourceTypeArray);
    given(handle) = add_object(gpu, image_of(gpu, *resource), {*resource});
  });
}

cudaError_t cudaDestroyTextureObject(cudaTextureObject_t handle) {
  return answer([&](context& gpu) {
    if (handle == 0) return;
    gpu.made.images.erase(handle);
    // A kernel that is still pending may hold it.
    if (gpu.queue.is_over(gpu.queue.everything())) gpu.device.images().erase(handle);
  });
}

cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t handle) { return cudaDestroyTextureObject(handle); }

cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc* resource, cudaTextureObject_t handle) {
  return answer([&](context& gpu) { given(resource) = gpu.made.images.at(handle).resource; });
}

cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc* resource, cudaSurfaceObject_t handle) {
  return cudaGetTextureObjectResourceDesc(resource, handle);
}

cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc* sampling, cudaTextureObject_t handle) {
  return answer([&](context& gpu) { given(sampling) = gpu.made.images.at(handle).sampling; });
}
