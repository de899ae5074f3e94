// The functions that the driver gives to device code: printf, assert, malloc and free.

#include <fmt/format.h>

#include <cstdio>
#include <new>

#include "check/machine/addresses.hpp"
#include "check/machine/execute/execute.hpp"
#include "check/machine/grid.hpp"

namespace muster::check {
namespace {

constexpr const char* heap_maker = "malloc in a kernel";

// One lane's view of a call: its rows hold the result, if there is one, and then the arguments.
class external_call {
 public:
  external_call(const cursor& at, int lane) : at_(at), lane_(lane) {}

  [[nodiscard]] std::uint64_t argument(int number) const { return at_.frame.read(slot_of(number))[lane_]; }
  void give(std::uint64_t result) const {
    at_.frame.write(slot_of(0))[lane_] = result;
    at_.frame.clear_taint(slot_of(0), lane_bit(lane_));
  }

  // What is read here is going to be printed.
  [[nodiscard]] std::uint64_t number_at(std::uint64_t address, unsigned bytes) const {
    std::uint64_t value = 0;
    origin_id unknown = 0;
    for (unsigned byte = 0; byte < bytes; ++byte)
      value |= std::uint64_t{byte_at(address + byte, unknown)} << 8 * byte;
    if (unknown != 0)
      at_.grid.tell(&observer::used_uninitialised, at_.who(lane_bit(lane_)), use::host,
                    unknown & ~maybe_padding);
    return value;
  }

  [[nodiscard]] std::string text_at(std::uint64_t address) const {
    if (address == 0) return "(null)";
    std::string text;
    while (const std::uint64_t character = number_at(address++, 1)) text += static_cast<char>(character);
    return text;
  }

 private:
  [[nodiscard]] slot slot_of(int number) const {
    return static_cast<slot>(at_.active.path->function->end_row) + number;
  }

  std::uint8_t byte_at(std::uint64_t address, origin_id& unknown) const {
    if (const call_path* path =
            local_window.holds(address) ? local_owner(*at_.active.path, address, 1) : nullptr) {
      const frame_view frame{at_.grid, at_.owner, *path};
      const auto place = static_cast<slot>(local_offset(address) / bytes_per_row);
      const unsigned shift = local_offset(address) % bytes_per_row * 8;
      if ((frame.unknown_bits(place, lane_) >> shift & 0xff) != 0) unknown = frame.origin(place, lane_);
      return frame.read(place)[lane_] >> shift;
    }
    std::uint8_t byte = 0;
    row addresses{};
    addresses[lane_] = address;
    for_each_part(at_, addresses, lane_bit(lane_), 1, {}, [&](const memory_access& access) {
      byte = access.contents->bytes()[access.offsets[lane_]];
    });
    return byte;
  }

  const cursor& at_;
  int lane_;
};

// printf's arguments, each aligned to its size.
class argument_list {
 public:
  argument_list(const external_call& call, std::uint64_t address) : call_(call), address_(address) {}

  std::uint64_t take(unsigned bytes) {
    ++taken;
    address_ = round_up(address_, bytes) + bytes;
    return call_.number_at(address_ - bytes, bytes);
  }

  int taken = 0;

 private:
  const external_call& call_;
  std::uint64_t address_;
};

template <class Value>
void print_value(const std::string& specification, Value value) {
  std::printf(specification.c_str(), value);  // NOLINT(*-format-nonliteral): the caller has checked its form
}

// `written` goes from the % to the conversion.
void print_conversion(const external_call& call, std::string_view written, argument_list& arguments) {
  std::string specification;
  for (const char character : written) {
    if (character == '*')
      specification += std::to_string(static_cast<std::int32_t>(arguments.take(4)));
    else
      specification += character;
  }
  const char conversion = written.back();
  const auto is_among = [&](std::string_view set) { return set.find(conversion) != std::string_view::npos; };
  const bool is_long = written.find_first_of("lzjt") != std::string_view::npos;
  if (is_among("diouxX") && is_long)
    print_value(specification, arguments.take(8));
  else if (is_among("diouxXc"))
    print_value(specification, static_cast<std::uint32_t>(arguments.take(4)));
  else if (is_among("fFeEgGaA"))
    print_value(specification, std::bit_cast<double>(arguments.take(8)));
  else if (conversion == 's' && !is_long)
    print_value(specification, call.text_at(arguments.take(8)).c_str());
  else if (conversion == 'p')
    print_value(specification, std::bit_cast<void*>(arguments.take(8)));
  else
    fmt::print("{}", conversion == '%' ? "%" : written);
}

void print(const external_call& call) {
  const std::string format = call.text_at(call.argument(1));
  argument_list arguments{call, call.argument(2)};
  for (std::string_view rest = format; !rest.empty();) {
    const std::size_t last =
        rest[0] == '%' ? rest.find_first_not_of("-+ #0123456789.*hlzjt", 1) : std::string_view::npos;
    const std::string_view piece =
        rest.substr(0, last != std::string_view::npos ? last + 1 : rest.find('%', 1));
    if (last != std::string_view::npos)
      print_conversion(call, piece, arguments);
    else
      fmt::print("{}", piece);
    rest.remove_prefix(piece.size());
  }
  call.give(arguments.taken);
}

[[noreturn]] void fail_assertion(const cursor& at) {
  each_lane(at.lanes, [&](int lane) {
    const external_call call{at, lane};
    const thread_name name = name_of(at.grid.config, at.home.id.number, at.owner.index * warp_size + lane);
    fmt::print(stderr, "{}:{}: {}: block: [{}], thread: [{}] Assertion `{}` failed.\n",
               call.text_at(call.argument(1)), static_cast<std::uint32_t>(call.argument(2)),
               call.text_at(call.argument(3)), fmt::join(name.block, ","), fmt::join(name.thread, ","),
               call.text_at(call.argument(0)));
  });
  const external_call call{at, first_lane(at.lanes)};
  at.grid.stop(at.who(at.lanes), progress::assertion_failed,
               fmt::format("it failed the assertion `{}`", call.text_at(call.argument(0))));
}

void allocate(const cursor& at, const external_call& call) {
  const std::uint64_t bytes = call.argument(1);
  device& machine = at.grid.machine;
  const bool fits =
      bytes <= at.grid.config.heap_bytes && machine.heap_bytes_used <= at.grid.config.heap_bytes - bytes;
  call.give(fits ? machine.global.allocate(memory_kind::device, bytes, heap_maker).address : 0);
  if (!fits) return;
  machine.heap_bytes_used += bytes;
  at.note_change();
}

void release(const cursor& at, int lane, std::uint64_t address) {
  if (address == 0) return;
  allocation* block = at.grid.machine.global.nearest(address);
  if (block != nullptr && block->address == address && !block->is_freed && block->maker == heap_maker) {
    at.grid.tell(&observer::freeing, *block);
    at.grid.last_allocation = nullptr;
    at.grid.machine.heap_bytes_used -= block->size();
    at.grid.machine.global.release(*block);
    return;
  }
  bad_access wrong{.who = at.who(lane_bit(lane)), .fault = access_fault::bad_free, .near = {}};
  wrong.near.offset = static_cast<std::int64_t>(address);
  if (block != nullptr) wrong.near = label_of(*block, address - block->address);
  reject(at, wrong);
}

}  // namespace

void call_external(const cursor& at) {
  if (at.step->service == external::assert_failed) fail_assertion(at);
  each_lane(at.lanes, [&](int lane) {
    const external_call call{at, lane};
    if (at.step->service == external::print)
      print(call);
    else if (at.step->service == external::allocate)
      allocate(at, call);
    else
      release(at, lane, call.argument(0));
  });
}

}  // namespace muster::check
