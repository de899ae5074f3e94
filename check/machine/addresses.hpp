#pragma once

// The simulated device's address space. Nothing is mapped at these addresses in an x86-64 Linux process, so a
// host that follows a device pointer crashes, as it would with a GPU. Only shared addresses differ between
// their own space and the generic one.

#include <cstdint>

namespace muster::check {

struct window {
  std::uint64_t first;
  std::uint64_t size;

  [[nodiscard]] constexpr bool holds(std::uint64_t address) const { return address - first < size; }
};

inline constexpr window shared_window{0x1000'0000'0000, 0x1'0000'0000};
inline constexpr window local_window{0x1100'0000'0000, 0x1'0000'0000};
inline constexpr window parameter_window{0x1200'0000'0000, 0x1'0000'0000};
inline constexpr window constant_window{0x1400'0000'0000, 0x400'0000'0000};
inline constexpr window device_window{0x2000'0000'0000, 0x3000'0000'0000};

// Each shared array, each call's local memory and the parameters start in the middle of a plot of their own,
// so that an index past either end reaches no neighbour.
inline constexpr std::uint64_t plot_bytes = std::uint64_t{1} << 20;
inline constexpr std::uint64_t most_plots = shared_window.size / plot_bytes;

constexpr std::uint64_t start_of_plot(std::uint64_t plot) { return plot * plot_bytes + plot_bytes / 2; }
constexpr std::uint64_t plot_of(window within, std::uint64_t address) {
  return (address - within.first) / plot_bytes;
}

constexpr std::uint64_t round_up(std::uint64_t value, std::uint64_t step) {
  return (value + step - 1) / step * step;
}

}  // namespace muster::check
