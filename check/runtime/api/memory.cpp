// Allocations, pools and variables.

#include "check/runtime/context.hpp"

using namespace muster::check;
using namespace muster::check::runtime;

namespace {

constexpr std::size_t pitch_alignment = 512;

void* allocate(context& gpu, source made_by, std::size_t bytes, unsigned flags = 0) {
  gpu.captures.forbid_unsafe_call();
  return gpu.blocks.allocate(made_by, bytes, flags);
}

cudaPitchedPtr allocate_rows(context& gpu, const cudaExtent& size) {
  const std::size_t pitch = (size.width + pitch_alignment - 1) / pitch_alignment * pitch_alignment;
  std::size_t bytes = 0;
  require(pitch >= size.width && !__builtin_mul_overflow(pitch, size.height, &bytes) &&
              !__builtin_mul_overflow(bytes, size.depth, &bytes),
          cudaErrorMemoryAllocation);
  return {allocate(gpu, source::device, bytes), bytes == 0 ? 0 : pitch, size.width, size.height};
}

void* allocate_in_stream(context& gpu, std::size_t bytes, cudaMemPool_t pool, cudaStream_t handle) {
  const auto chosen = gpu.streams.use(handle);
  if (!chosen->capturing) gpu.captures.forbid_unsafe_call();
  if (bytes == 0) return nullptr;
  operation what =
      chosen->capturing
          ? gpu.blocks.allocate_in_graph(bytes)
          : operation{begin_allocation{address_of(gpu.blocks.allocate(gpu.made.pools.share(pool), bytes))}};
  void* first = pointer_to(what.as<begin_allocation>()->address);
  gpu.streams.submit(*chosen, std::move(what));
  return first;
}

const heap_block& pinned_block(const context& gpu, const void* pointer) {
  const heap_block* block = gpu.blocks.find(pointer);
  require(block != nullptr && block->memory->host_can_touch());
  return *block;
}

void require_managed(context& gpu, const void* pointer, std::size_t bytes) {
  const allocation* holder = gpu.device.global_memory().find(address_of(pointer));
  require(holder != nullptr && holder->kind == memory_kind::managed &&
          holder->holds(address_of(pointer), bytes));
}

// There are no pages to move, but the call has its place in the stream.
void mark_stream(context& gpu, cudaStream_t handle) {
  gpu.streams.submit(*gpu.streams.use_uncaptured(handle), {});
}

int* reuse_policy(memory_pool& pool, cudaMemPoolAttr which) {
  const std::size_t index = which - cudaMemPoolReuseFollowEventDependencies;
  return index < pool.reuse_policies.size() ? &pool.reuse_policies[index] : nullptr;
}

// A pool here reserves no more than is in use.
std::uint64_t& byte_count(memory_pool& pool, cudaMemPoolAttr which) {
  if (which == cudaMemPoolAttrReleaseThreshold) return pool.release_threshold;
  if (which == cudaMemPoolAttrUsedMemHigh || which == cudaMemPoolAttrReservedMemHigh) return pool.peak_bytes;
  require(which == cudaMemPoolAttrUsedMemCurrent || which == cudaMemPoolAttrReservedMemCurrent);
  return pool.used_bytes;
}

}  // namespace

cudaError_t cudaMalloc(void** pointer, size_t bytes) {
  return answer([&](context& gpu) {
    given(pointer) = nullptr;
    *pointer = allocate(gpu, source::device, bytes);
  });
}

cudaError_t cudaMallocPitch(void** pointer, size_t* pitch, size_t row_bytes, size_t rows) {
  return answer([&](context& gpu) {
    require(pointer != nullptr && pitch != nullptr);
    const cudaPitchedPtr made = allocate_rows(gpu, {row_bytes, rows, 1});
    *pointer = made.ptr;
    *pitch = made.pitch;
  });
}

cudaError_t cudaMalloc3D(cudaPitchedPtr* made, cudaExtent size) {
  return answer([&](context& gpu) { given(made) = allocate_rows(gpu, size); });
}

cudaError_t cudaMallocManaged(void** pointer, size_t bytes, unsigned flags) {
  return answer([&](context& gpu) {
    require(flags == cudaMemAttachGlobal || flags == cudaMemAttachHost);
    given(pointer) = allocate(gpu, source::managed, bytes);
  });
}

cudaError_t cudaMallocHost(void** pointer, size_t bytes) {
  return answer([&](context& gpu) { given(pointer) = allocate(gpu, source::pinned, bytes); });
}

cudaError_t cudaHostAlloc(void** pointer, size_t bytes, unsigned flags) {
  return answer([&](context& gpu) {
    require((flags & ~(cudaHostAllocPortable | cudaHostAllocMapped | cudaHostAllocWriteCombined)) == 0);
    given(pointer) = allocate(gpu, source::pinned, bytes, flags);
  });
}

cudaError_t cudaHostRegister(void* first, size_t bytes, unsigned flags) {
  return answer([&](context& gpu) {
    gpu.captures.forbid_unsafe_call();
    gpu.blocks.adopt(first, bytes, flags);
  });
}

cudaError_t cudaFree(void* pointer) {
  return answer([&](context& gpu) {
    gpu.captures.forbid_unsafe_call();
    if (pointer == nullptr) return;
    // For stream-ordered memory, it is the program that has to wait.
    const heap_block* block = gpu.blocks.find(pointer);
    if (block != nullptr && (block->made_by == source::pool || block->made_by == source::graph))
      free_now(gpu, gpu.blocks.take(pointer, {block->made_by}));
    else
      free_after_all_work(gpu, pointer, {source::device, source::managed});
  });
}

cudaError_t cudaFreeHost(void* pointer) {
  return answer([&](context& gpu) {
    if (pointer == nullptr) return;
    gpu.captures.forbid_unsafe_call();
    free_after_all_work(gpu, pointer, {source::pinned});
  });
}

cudaError_t cudaHostUnregister(void* first) {
  return answer([&](context& gpu) {
    gpu.captures.forbid_unsafe_call();
    require(first != nullptr);
    require(gpu.blocks.find(first) != nullptr, cudaErrorHostMemoryNotRegistered);
    free_after_all_work(gpu, first, {source::registered});
  });
}

cudaError_t cudaHostGetDevicePointer(void** on_device, void* on_host, unsigned flags) {
  return answer([&](context& gpu) {
    require(flags == 0);
    pinned_block(gpu, on_host);
    given(on_device) = on_host;
  });
}

cudaError_t cudaHostGetFlags(unsigned* flags, void* on_host) {
  return answer([&](context& gpu) { given(flags) = pinned_block(gpu, on_host).flags | cudaHostAllocMapped; });
}

cudaError_t cudaPointerGetAttributes(cudaPointerAttributes* attributes, const void* pointer) {
  return answer([&](context& gpu) {
    cudaPointerAttributes& result = given(attributes) = {};
    const allocation* holder = gpu.device.global_memory().find(address_of(pointer));
    void* same = pointer_to(address_of(pointer));
    if (holder == nullptr || holder->host_can_touch()) result.hostPointer = same;
    if (holder == nullptr) {
      result.device = cudaInvalidDeviceId;
      return;
    }
    result.devicePointer = same;
    result.type = holder->kind == memory_kind::pinned ? cudaMemoryTypeHost : cudaMemoryTypeDevice;
    if (holder->kind == memory_kind::managed) result.type = cudaMemoryTypeManaged;
  });
}

cudaError_t cudaMemGetInfo(size_t* free_bytes, size_t* total_bytes) {
  return answer([&](context& gpu) {
    store_if_asked(free_bytes, gpu.blocks.free_bytes());
    store_if_asked(total_bytes, device_bytes);
  });
}

cudaError_t cudaGetSymbolAddress(void** pointer, const void* symbol) {
  return answer([&](context& gpu) { given(pointer) = pointer_to(gpu.program.variable_at(symbol).address); });
}

cudaError_t cudaGetSymbolSize(size_t* bytes, const void* symbol) {
  return answer([&](context& gpu) { given(bytes) = gpu.program.variable_at(symbol).size(); });
}

cudaError_t cudaMemAdvise(const void* first, size_t bytes, cudaMemoryAdvise /*advice*/,
                          cudaMemLocation /*location*/) {
  return answer([&](context& gpu) { require_managed(gpu, first, bytes); });
}

cudaError_t cudaMemPrefetchAsync(const void* first, size_t bytes, cudaMemLocation /*location*/,
                                 unsigned /*flags*/, cudaStream_t handle) {
  return answer([&](context& gpu) {
    require_managed(gpu, first, bytes);
    mark_stream(gpu, handle);
  });
}

cudaError_t cudaStreamAttachMemAsync(cudaStream_t handle, void* first, size_t bytes, unsigned /*flags*/) {
  return answer([&](context& gpu) {
    require_managed(gpu, first, bytes);
    mark_stream(gpu, handle);
  });
}

cudaError_t cudaMallocAsync(void** pointer, size_t bytes, cudaStream_t handle) {
  return answer(
      [&](context& gpu) { given(pointer) = allocate_in_stream(gpu, bytes, gpu.made.current_pool, handle); });
}

cudaError_t cudaMallocFromPoolAsync(void** pointer, size_t bytes, cudaMemPool_t pool, cudaStream_t handle) {
  return answer([&](context& gpu) { given(pointer) = allocate_in_stream(gpu, bytes, pool, handle); });
}

cudaError_t cudaFreeAsync(void* pointer, cudaStream_t handle) {
  return answer([&](context& gpu) {
    const auto chosen = gpu.streams.use(handle);
    if (pointer == nullptr) return;
    gpu.streams.submit(
        *chosen, chosen->capturing ? gpu.blocks.free_in_graph(pointer)
                                   : gpu.blocks.take(pointer, {source::pool, source::graph, source::device}));
  });
}

cudaError_t cudaMemPoolCreate(cudaMemPool_t* pool, const cudaMemPoolProps* properties) {
  return answer([&](context& gpu) {
    memory_pool made;
    if (given(properties).location.type == cudaMemLocationTypeDevice)
      require(properties->location.id == 0);
    else
      made.kind = memory_kind::pinned;
    if (properties->allocType != cudaMemAllocationTypePinned) {
      require(properties->allocType == cudaMemAllocationTypeManaged);
      made.kind = memory_kind::managed;
    }
    if (properties->maxSize != 0) made.most_bytes = properties->maxSize;
    given(pool) = gpu.made.pools.add(made);
  });
}

cudaError_t cudaMemPoolDestroy(cudaMemPool_t pool) {
  return answer([&](context& gpu) {
    require(pool != gpu.made.default_pool);
    gpu.made.pools.erase(pool);
    if (pool == gpu.made.current_pool) gpu.made.current_pool = gpu.made.default_pool;
  });
}

cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t* pool, int device) {
  return answer([&](context& gpu) {
    require_device(device);
    given(pool) = gpu.made.default_pool;
  });
}

cudaError_t cudaDeviceGetMemPool(cudaMemPool_t* pool, int device) {
  return answer([&](context& gpu) {
    require_device(device);
    given(pool) = gpu.made.current_pool;
  });
}

cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t pool) {
  return answer([&](context& gpu) {
    require_device(device);
    require(gpu.made.pools.at(pool).kind == memory_kind::device);
    gpu.made.current_pool = pool;
  });
}

cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t handle, cudaMemPoolAttr which, void* value) {
  return answer([&](context& gpu) {
    memory_pool& pool = gpu.made.pools.at(handle);
    if (const int* policy = reuse_policy(pool, which))
      given(static_cast<int*>(value)) = *policy;
    else
      given(static_cast<std::uint64_t*>(value)) = byte_count(pool, which);
  });
}

cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t handle, cudaMemPoolAttr which, void* value) {
  return answer([&](context& gpu) {
    memory_pool& pool = gpu.made.pools.at(handle);
    if (int* policy = reuse_policy(pool, which)) {
      *policy = given(static_cast<int*>(value));
    } else if (which == cudaMemPoolAttrReleaseThreshold) {
      pool.release_threshold = given(static_cast<std::uint64_t*>(value));
    } else {
      require(&byte_count(pool, which) == &pool.peak_bytes && given(static_cast<std::uint64_t*>(value)) == 0);
      pool.peak_bytes = pool.used_bytes;
    }
  });
}

cudaError_t cudaMemPoolTrimTo(cudaMemPool_t pool, size_t /*kept_bytes*/) {
  return answer([&](context& gpu) { require(gpu.made.pools.contains(pool)); });
}

// The one device can always reach it.
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t pool, const cudaMemAccessDesc* /*access*/, size_t /*count*/) {
  return answer([&](context& gpu) { require(gpu.made.pools.contains(pool)); });
}
