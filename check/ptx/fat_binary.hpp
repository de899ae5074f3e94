#pragma once

// The containers in which nvcc embeds device code in a program.

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

namespace muster::check::ptx {

enum class compression { none, zstd, lz4 };

struct fat_entry {
  bool is_ptx = false;   // or else machine code
  int architecture = 0;  // 90 for compute_90
  compression packing = compression::none;
  std::uint64_t unpacked_bytes = 0;
  std::span<const std::byte> payload;
  bool is_specific = false;  // for compute_90a, which a GPU prefers to the compute_90 beside it
};

// These throw damaged_input.

// The containers behind the wrapper that __cudaRegisterFatBinary is given: one, or with -rdc one for each
// object and maybe libcudadevrt's, but not the linked one, which has no PTX. Only here are sizes taken on
// trust, since the wrapper has nothing but pointers.
std::vector<std::span<const std::byte>> containers_of(const void* wrapper);

std::vector<fat_entry> entries_of(std::span<const std::byte> container);

// At most 1 GiB. PTX comes without the zeros that pad it.
std::string unpack(const fat_entry& entry);

}  // namespace muster::check::ptx
