// Every form of cudaMemcpy and cudaMemset.

#include "check/runtime/transfers.hpp"

using namespace muster::check::runtime;

namespace {

// `make` builds the operation. It is synchronous unless it has a stream.
template <class Make>
cudaError_t issue(const Make& make, std::optional<cudaStream_t> handle = {},
                  const char* name = __builtin_FUNCTION()) {
  return answer([&](context& gpu) { transfer(gpu, make(gpu), handle); }, needs::working_device, name);
}

// Each of these returns a `make`.

auto bytes_copy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](context& gpu) { return make_copy(gpu, to, from, bytes, kind); };
}

auto rows_copy(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width, size_t rows,
               cudaMemcpyKind kind) {
  return [=](context& gpu) {
    const auto pitch = [&](size_t stated) { return stated == 0 && rows == 1 ? width : stated; };
    return make_copy(gpu, {rows_at(to, pitch(to_pitch)), rows_at(from, pitch(from_pitch)), {width, rows, 1}},
                     kind);
  };
}

auto volume_copy(const cudaMemcpy3DParms* parameters) {
  return [=](context& gpu) { return make_copy(gpu, given(parameters)); };
}

auto peer_copy(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return [=](context& gpu) {
    require_device(to_device);
    require_device(from_device);
    return make_copy(gpu, to, from, bytes, cudaMemcpyDeviceToDevice);
  };
}

auto peer_volume_copy(const cudaMemcpy3DPeerParms* parameters) {
  return [=](context& gpu) {
    const cudaMemcpy3DPeerParms& copy = given(parameters);
    require_device(copy.dstDevice);
    require_device(copy.srcDevice);
    return make_copy(gpu, cudaMemcpy3DParms{copy.srcArray, copy.srcPos, copy.srcPtr, copy.dstArray,
                                            copy.dstPos, copy.dstPtr, copy.extent, cudaMemcpyDeviceToDevice});
  };
}

auto copy_to_symbol(const void* symbol, const void* from, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](context& gpu) { return make_copy_to_symbol(gpu, symbol, from, bytes, offset, kind); };
}

auto copy_from_symbol(void* to, const void* symbol, size_t bytes, size_t offset, cudaMemcpyKind kind) {
  return [=](context& gpu) { return make_copy_from_symbol(gpu, to, symbol, bytes, offset, kind); };
}

auto rows_to_array(cudaArray_t to, cudaPos first, const void* from, size_t pitch, cudaExtent size,
                   cudaMemcpyKind kind) {
  return [=](context& gpu) {
    return make_copy(gpu, {layout_of(gpu, to, first, size), rows_at(from, pitch), size}, kind);
  };
}

auto rows_from_array(void* to, size_t pitch, cudaArray_const_t from, cudaPos first, cudaExtent size,
                     cudaMemcpyKind kind) {
  return [=](context& gpu) {
    return make_copy(gpu, {rows_at(to, pitch), layout_of(gpu, from, first, size), size}, kind);
  };
}

// The older calls treat an array as one run of bytes, which here it is.
void* array_byte(context& gpu, cudaArray_const_t array, size_t x, size_t y) {
  return pointer_to(layout_of(gpu, array, {x, y, 0}, one_row(1)).address);
}

auto bytes_to_array(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return [=](context& gpu) { return make_copy(gpu, array_byte(gpu, to, x, y), from, bytes, kind); };
}

auto bytes_from_array(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                      cudaMemcpyKind kind) {
  return [=](context& gpu) { return make_copy(gpu, to, array_byte(gpu, from, x, y), bytes, kind); };
}

operation batched_volume_copy(context& gpu, const cudaMemcpy3DBatchOp& copy) {
  const auto is_array = [](const cudaMemcpy3DOperand& side) {
    return side.type == cudaMemcpyOperandTypeArray;
  };
  const cudaMemcpy3DOperand& typed = is_array(copy.src) ? copy.src : copy.dst;
  const std::size_t element_bytes =
      is_array(typed) ? gpu.made.arrays.at(typed.op.array.array).element_bytes() : 1;
  const cudaExtent size{copy.extent.width * element_bytes, copy.extent.height, copy.extent.depth};
  const auto locate = [&](const cudaMemcpy3DOperand& side) {
    if (is_array(side)) {
      const cudaOffset3D& first = side.op.array.offset;
      return layout_of(gpu, side.op.array.array, {first.x * element_bytes, first.y, first.z}, size);
    }
    const auto& rows = side.op.ptr;  // 0 means packed
    return layout_of({rows.ptr, rows.rowLength == 0 ? size.width : rows.rowLength * element_bytes, 0,
                      rows.layerHeight == 0 ? size.height : rows.layerHeight},
                     {}, size);
  };
  return make_copy(gpu, {locate(copy.dst), locate(copy.src), size}, cudaMemcpyDefault);
}

auto fill(cudaPitchedPtr memory, int value, cudaExtent size) {
  return [=](context& gpu) {
    require(size.width <= memory.pitch || (size.height <= 1 && size.depth <= 1));
    return make_fill(gpu, {layout_of(memory, {}, size), size, static_cast<std::uint8_t>(value)});
  };
}

}  // namespace

cudaError_t cudaMemcpy(void* to, const void* from, size_t bytes, cudaMemcpyKind kind) {
  return issue(bytes_copy(to, from, bytes, kind));
}

cudaError_t cudaMemcpyAsync(void* to, const void* from, size_t bytes, cudaMemcpyKind kind,
                            cudaStream_t handle) {
  return issue(bytes_copy(to, from, bytes, kind), handle);
}

cudaError_t cudaMemcpy2D(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                         size_t rows, cudaMemcpyKind kind) {
  return issue(rows_copy(to, to_pitch, from, from_pitch, width, rows, kind));
}

cudaError_t cudaMemcpy2DAsync(void* to, size_t to_pitch, const void* from, size_t from_pitch, size_t width,
                              size_t rows, cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(rows_copy(to, to_pitch, from, from_pitch, width, rows, kind), handle);
}

cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms* parameters) { return issue(volume_copy(parameters)); }

cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms* parameters, cudaStream_t handle) {
  return issue(volume_copy(parameters), handle);
}

cudaError_t cudaMemcpyPeer(void* to, int to_device, const void* from, int from_device, size_t bytes) {
  return issue(peer_copy(to, to_device, from, from_device, bytes));
}

cudaError_t cudaMemcpyPeerAsync(void* to, int to_device, const void* from, int from_device, size_t bytes,
                                cudaStream_t handle) {
  return issue(peer_copy(to, to_device, from, from_device, bytes), handle);
}

cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms* parameters) {
  return issue(peer_volume_copy(parameters));
}

cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms* parameters, cudaStream_t handle) {
  return issue(peer_volume_copy(parameters), handle);
}

cudaError_t cudaMemcpyToSymbol(const void* symbol, const void* from, size_t bytes, size_t offset,
                               cudaMemcpyKind kind) {
  return issue(copy_to_symbol(symbol, from, bytes, offset, kind));
}

cudaError_t cudaMemcpyToSymbolAsync(const void* symbol, const void* from, size_t bytes, size_t offset,
                                    cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(copy_to_symbol(symbol, from, bytes, offset, kind), handle);
}

cudaError_t cudaMemcpyFromSymbol(void* to, const void* symbol, size_t bytes, size_t offset,
                                 cudaMemcpyKind kind) {
  return issue(copy_from_symbol(to, symbol, bytes, offset, kind));
}

cudaError_t cudaMemcpyFromSymbolAsync(void* to, const void* symbol, size_t bytes, size_t offset,
                                      cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(copy_from_symbol(to, symbol, bytes, offset, kind), handle);
}

cudaError_t cudaMemcpy2DToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                size_t width, size_t rows, cudaMemcpyKind kind) {
  return issue(rows_to_array(to, {x, y, 0}, from, pitch, {width, rows, 1}, kind));
}

cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t pitch,
                                     size_t width, size_t rows, cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(rows_to_array(to, {x, y, 0}, from, pitch, {width, rows, 1}, kind), handle);
}

cudaError_t cudaMemcpy2DFromArray(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                  size_t width, size_t rows, cudaMemcpyKind kind) {
  return issue(rows_from_array(to, pitch, from, {x, y, 0}, {width, rows, 1}, kind));
}

cudaError_t cudaMemcpy2DFromArrayAsync(void* to, size_t pitch, cudaArray_const_t from, size_t x, size_t y,
                                       size_t width, size_t rows, cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(rows_from_array(to, pitch, from, {x, y, 0}, {width, rows, 1}, kind), handle);
}

cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                     size_t from_x, size_t from_y, size_t width, size_t rows,
                                     cudaMemcpyKind kind) {
  return issue([&](context& gpu) {
    const cudaExtent size{width, rows, 1};
    return make_copy(
        gpu,
        {layout_of(gpu, to, {to_x, to_y, 0}, size), layout_of(gpu, from, {from_x, from_y, 0}, size), size},
        kind);
  });
}

cudaError_t cudaMemcpyToArray(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                              cudaMemcpyKind kind) {
  return issue(bytes_to_array(to, x, y, from, bytes, kind));
}

cudaError_t cudaMemcpyToArrayAsync(cudaArray_t to, size_t x, size_t y, const void* from, size_t bytes,
                                   cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(bytes_to_array(to, x, y, from, bytes, kind), handle);
}

cudaError_t cudaMemcpyFromArray(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                cudaMemcpyKind kind) {
  return issue(bytes_from_array(to, from, x, y, bytes, kind));
}

cudaError_t cudaMemcpyFromArrayAsync(void* to, cudaArray_const_t from, size_t x, size_t y, size_t bytes,
                                     cudaMemcpyKind kind, cudaStream_t handle) {
  return issue(bytes_from_array(to, from, x, y, bytes, kind), handle);
}

cudaError_t cudaMemcpyArrayToArray(cudaArray_t to, size_t to_x, size_t to_y, cudaArray_const_t from,
                                   size_t from_x, size_t from_y, size_t bytes, cudaMemcpyKind kind) {
  return issue([&](context& gpu) {
    return make_copy(gpu, array_byte(gpu, to, to_x, to_y), array_byte(gpu, from, from_x, from_y), bytes,
                     kind);
  });
}

cudaError_t cudaMemcpyBatchAsync(void* const* to, const void* const* from, const size_t* bytes, size_t count,
                                 cudaMemcpyAttributes* /*attributes*/, size_t* /*attribute_starts*/,
                                 size_t /*attribute_count*/, cudaStream_t handle) {
  return answer([&](context& gpu) {
    require(to != nullptr && from != nullptr && bytes != nullptr && count != 0);
    std::vector<operation> copies;
    copies.reserve(count);
    for (std::size_t index = 0; index < count; ++index)
      copies.push_back(make_copy(gpu, to[index], from[index], bytes[index], cudaMemcpyDefault));
    transfer_batch(gpu, std::move(copies), handle);
  });
}

cudaError_t cudaMemcpy3DBatchAsync(size_t count, cudaMemcpy3DBatchOp* batch, unsigned long long flags,
                                   cudaStream_t handle) {
  return answer([&](context& gpu) {
    require(count != 0 && flags == 0);
    std::vector<operation> copies;
    for (const cudaMemcpy3DBatchOp& copy : given(batch, count))
      copies.push_back(batched_volume_copy(gpu, copy));
    transfer_batch(gpu, std::move(copies), handle);
  });
}

cudaError_t cudaMemset(void* first, int value, size_t bytes) {
  return issue(fill({first, bytes, bytes, 1}, value, one_row(bytes)));
}

cudaError_t cudaMemsetAsync(void* first, int value, size_t bytes, cudaStream_t handle) {
  return issue(fill({first, bytes, bytes, 1}, value, one_row(bytes)), handle);
}

cudaError_t cudaMemset2D(void* first, size_t pitch, int value, size_t width, size_t rows) {
  return issue(fill({first, pitch, width, rows}, value, {width, rows, 1}));
}

cudaError_t cudaMemset2DAsync(void* first, size_t pitch, int value, size_t width, size_t rows,
                              cudaStream_t handle) {
  return issue(fill({first, pitch, width, rows}, value, {width, rows, 1}), handle);
}

cudaError_t cudaMemset3D(cudaPitchedPtr memory, int value, cudaExtent size) {
  return issue(fill(memory, value, size));
}

cudaError_t cudaMemset3DAsync(cudaPitchedPtr memory, int value, cudaExtent size, cudaStream_t handle) {
  return issue(fill(memory, value, size), handle);
}
