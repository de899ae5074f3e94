// One kernel runs every spelling, with a thread for each case.

#include <fstream>
#include <memory>
#include <stdexcept>

#include "run.hpp"

namespace instructions {
namespace {

constexpr int block_size = 128;

#define SPELLING(architecture, bits, type, relative, absolute, code) \
  {architecture, type, relative, absolute, code},
constexpr spelling all_spellings[] = {
#include "spellings.inc"
};
#undef SPELLING

#ifdef __CUDA_ARCH__
constexpr int this_architecture = __CUDA_ARCH__ / 10;
#else
constexpr int this_architecture = 0;
#endif

// The operands come from memory, so that no compiler can work a result out by itself.
#define LOAD(name, bits)                                                                        \
  asm volatile(".reg .b" #bits " " name "; ld.global.b" #bits " " name ", [%0];" ::"l"(input)); \
  input += cases_per_batch;
#define DECLARE_AND_LOAD(type, bits)                          \
  asm volatile(".reg .b" #bits " t_" #type ", u_" #type ";"); \
  LOAD("a_" #type, bits) LOAD("b_" #type, bits) LOAD("c_" #type, bits)
#define PREDICATE(operand) ".reg .pred " operand "_pred; setp.lt.s32 " operand "_pred, " operand "_s32, 0;"

// Not with cvt: NVIDIA's assembler turns the 1.0 of a `set` into a 1 if it is widened so.
#define WIDENED_1(code) ".reg .pred d; " code "; selp.b64 t_b64, 1, 0, d;"
#define WIDENED_16(code) ".reg .b16 d; " code "; mov.b64 t_b64, {d, 0, 0, 0};"
#define WIDENED_32(code) ".reg .b32 d; " code "; mov.b64 t_b64, {d, 0};"
#define WIDENED_64(code) ".reg .b64 d; " code "; mov.b64 t_b64, d;"
#define SPELLING(architecture, bits, type, relative, absolute, code)                                 \
  if constexpr ((architecture) <= this_architecture) {                                               \
    asm volatile("{" WIDENED_##bits(code) " st.global.b64 [%0], t_b64; }" ::"l"(result) : "memory"); \
  }                                                                                                  \
  result += cases_per_batch;

// NOLINTNEXTLINE(readability-function-size, readability-non-const-parameter): it is all generated assembly
__global__ void run_spellings(const word* inputs, word* slots, word* results, int* architecture) {
  __shared__ word shared_slots[block_size];
  const unsigned index = blockIdx.x * block_size + threadIdx.x;
  if (index == 0) *architecture = this_architecture;

  // Where a 16-bit atomic is made of wider ones, it reads the bytes beside its own.
  asm volatile(
      ".reg .b64 global_slot, shared_slot; mov.b64 global_slot, %0; mov.b64 shared_slot, %1;"
      "st.global.b64 [global_slot], 0; st.shared.b64 [shared_slot], 0;" ::"l"(
          __cvta_generic_to_global(slots + index)),
      "l"(__cvta_generic_to_shared(shared_slots + threadIdx.x))
      : "memory");
  const word* input = inputs + index;
  FOR_EACH_INPUT(DECLARE_AND_LOAD)
  asm volatile(".reg .pred t_pred;" PREDICATE("a") PREDICATE("b") PREDICATE("c"));

  word* result = results + index;
#include "spellings.inc"
}

void require(cudaError_t status) {
  if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

template <class T>
auto allocate(std::size_t count) {
  T* memory = nullptr;
  require(cudaMalloc(&memory, count * sizeof(T)));
  return std::unique_ptr<T, cudaError_t (*)(void*)>(memory, cudaFree);
}

}  // namespace

std::span<const spelling> spellings() { return all_spellings; }

batch_results run_batch(const std::vector<word>& inputs) {
  batch_results batch{0, std::vector<word>(spellings().size() * cases_per_batch)};
  const auto device_inputs = allocate<word>(inputs.size());
  const auto slots = allocate<word>(cases_per_batch);
  const auto results = allocate<word>(batch.values.size());
  const auto architecture = allocate<int>(1);
  require(
      cudaMemcpy(device_inputs.get(), inputs.data(), inputs.size() * sizeof(word), cudaMemcpyHostToDevice));
  run_spellings<<<cases_per_batch / block_size, block_size>>>(device_inputs.get(), slots.get(), results.get(),
                                                              architecture.get());
  require(cudaGetLastError());
  require(cudaMemcpy(&batch.architecture, architecture.get(), sizeof(int), cudaMemcpyDeviceToHost));
  for (std::size_t index = 0; index < spellings().size(); ++index) {
    if (spellings()[index].architecture > batch.architecture) continue;
    const std::size_t first = index * cases_per_batch;
    require(cudaMemcpy(&batch.values[first], results.get() + first, cases_per_batch * sizeof(word),
                       cudaMemcpyDeviceToHost));
  }
  return batch;
}

std::string describe_device_and_tools() {
  cudaDeviceProp device{};
  require(cudaGetDeviceProperties(&device, 0));
  std::string driver;
  std::getline(std::ifstream("/sys/module/nvidia/version"), driver);
  return std::string(device.name) + ", driver " + driver + ", nvcc " NVCC_VERSION;
}

}  // namespace instructions
