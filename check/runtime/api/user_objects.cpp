// User objects: the program's own resources, which live as long as the graphs that use them.

#include "check/runtime/context.hpp"

using namespace muster::check::runtime;

namespace {

user_object& living(context& gpu, cudaUserObject_t handle) {
  const auto found = gpu.made.user_objects.find(handle);
  require(found != gpu.made.user_objects.end() && !found->second.object.expired());
  return found->second;
}

void release(user_object& object, unsigned count) {
  require(count > 0 && count <= object.programs_count);
  object.programs_count -= count;
  if (object.programs_count == 0) object.programs_reference.reset();
}

}  // namespace

cudaError_t cudaUserObjectCreate(cudaUserObject_t* made, void* data, cudaHostFn_t destroy, unsigned count,
                                 unsigned flags) {
  return answer([&](context& gpu) {
    require(made != nullptr && destroy != nullptr && count > 0 && flags == cudaUserObjectNoDestructorSync);
    const user_reference reference{data, destroy};
    *made = new_handle<cudaUserObject_t>();
    gpu.made.user_objects[*made] = {reference, reference, count};
  });
}

cudaError_t cudaUserObjectRetain(cudaUserObject_t handle, unsigned count) {
  return answer([&](context& gpu) {
    user_object& object = living(gpu, handle);
    require(count > 0);
    object.programs_reference = object.object.lock();
    object.programs_count += count;
  });
}

cudaError_t cudaUserObjectRelease(cudaUserObject_t handle, unsigned count) {
  return answer([&](context& gpu) { release(living(gpu, handle), count); });
}

cudaError_t cudaGraphRetainUserObject(cudaGraph_t owner, cudaUserObject_t handle, unsigned count,
                                      unsigned flags) {
  return answer([&](context& gpu) {
    auto& references = gpu.made.graphs.at(owner).user_objects;
    user_object& object = living(gpu, handle);
    require(count > 0 && (flags == 0 || flags == cudaGraphUserObjectMove));
    const user_reference reference = object.object.lock();
    if (flags == cudaGraphUserObjectMove) release(object, count);
    for (unsigned each = 0; each < count; ++each) references.emplace(handle, reference);
  });
}

cudaError_t cudaGraphReleaseUserObject(cudaGraph_t owner, cudaUserObject_t handle, unsigned count) {
  return answer([&](context& gpu) {
    auto& references = gpu.made.graphs.at(owner).user_objects;
    require(count > 0 && count <= references.count(handle));
    for (unsigned each = 0; each < count; ++each) references.erase(references.find(handle));
  });
}
