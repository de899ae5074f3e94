#pragma once

// What the simulated device says about itself: an H100, with the limits of the chosen compute capability.

#include <map>

#include "check/machine/library.hpp"
#include "check/report/settings.hpp"
#include "check/runtime/call.hpp"

namespace muster::check::runtime {

// PTX has as many registers as it likes. This many never limits a launch.
inline constexpr int registers_per_thread = 32;

class device_model {
 public:
  explicit device_model(const settings& chosen);

  [[nodiscard]] const cudaDeviceProp& properties() const { return properties_; }
  [[nodiscard]] int attribute(cudaDeviceAttr which) const;

  [[nodiscard]] std::uint64_t most_threads(const kernel& code) const;
  [[nodiscard]] std::uint64_t blocks_per_multiprocessor(const kernel& code, std::uint64_t threads,
                                                        std::uint64_t dynamic_shared_bytes) const;

 private:
  template <class Field>
  void set(cudaDeviceAttr which, Field& field, int value) {
    field = attributes_[which] = value;
  }

  void describe_execution(const settings& chosen);
  void describe_memory();
  void describe_images();

  cudaDeviceProp properties_{};
  std::map<cudaDeviceAttr, int> attributes_;  // the rest are 0
};

}  // namespace muster::check::runtime
