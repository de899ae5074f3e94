#include "check/ptx/fat_binary.hpp"

#include <fmt/core.h>
#include <lz4.h>
#include <zstd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <memory>

#include "check/ptx/module.hpp"

namespace muster::check::ptx {
namespace {

using bytes = std::span<const std::byte>;

constexpr std::uint32_t wrapper_magic = 0x466243B1;
constexpr std::uint32_t container_magic = 0xBA55ED50;
constexpr std::uint32_t plain_wrapper = 1;
constexpr std::uint32_t linked_wrapper = 2;
constexpr std::uint16_t ptx_kind = 1;
constexpr std::uint64_t lz4_flag = 0x2000;
constexpr std::uint64_t zstd_flag = 0x8000;
constexpr std::uint64_t specific_flag = 0x100000;

// No entry may unpack to more than 1 GiB. Memory is only taken for what the payload could really hold.
constexpr std::uint64_t largest_entry = std::uint64_t{1} << 30;
constexpr std::uint64_t best_lz4_ratio = 255;

struct wrapper_layout {
  std::uint32_t magic;
  std::uint32_t version;
  const std::byte* container;
  const std::byte* const* linked_containers;  // ends with null
};

struct container_header {
  std::uint32_t magic;
  std::uint16_t version;
  std::uint16_t header_bytes;
  std::uint64_t body_bytes;
};

struct entry_header {
  std::uint16_t kind;
  std::uint16_t version;
  std::uint32_t header_bytes;
  std::uint64_t padded_bytes;
  std::uint32_t packed_bytes;
  std::array<std::uint32_t, 2> unused;
  std::uint32_t architecture;
  std::uint64_t name;
  std::uint64_t flags;
  std::uint64_t reserved;
  std::uint64_t unpacked_bytes;
};
static_assert(sizeof(container_header) == 16 && sizeof(entry_header) == 64);

[[noreturn]] void fail(std::string_view cause) { throw damaged_input(fmt::format("fat binary: {}", cause)); }

// Splits off the front of `rest`.
bytes take(bytes& rest, std::uint64_t count, std::string_view what) {
  if (count > rest.size()) fail(fmt::format("{} needs {} bytes, but {} are left", what, count, rest.size()));
  const bytes front = rest.first(count);
  rest = rest.subspan(count);
  return front;
}

template <class Layout>
Layout read(const void* start) {
  Layout layout{};
  std::memcpy(&layout, start, sizeof layout);
  return layout;
}

template <class Header>
Header peek(bytes rest, std::string_view what) {
  return read<Header>(take(rest, sizeof(Header), what).data());
}

template <class Header>
void skip_header(bytes& rest, const Header& header, std::string_view what) {
  if (header.header_bytes < sizeof header)
    fail(fmt::format("{} of {} bytes is too short", what, header.header_bytes));
  take(rest, header.header_bytes, what);
}

container_header peek_container(bytes start) {
  const auto header = peek<container_header>(start, "a container's header");
  if (header.magic != container_magic) fail(fmt::format("a container starts with {:#x}", header.magic));
  return header;
}

bytes container_at(const std::byte* start) {
  if (start == nullptr) fail("the wrapper points to no container");
  const container_header header = peek_container({start, sizeof(container_header)});
  constexpr std::uint64_t largest_container = std::uint64_t{1} << 40;
  if (header.body_bytes > largest_container)
    fail(fmt::format("a container claims {} bytes", header.body_bytes));
  return {start, header.header_bytes + header.body_bytes};
}

fat_entry take_entry(bytes& rest) {
  const auto header = peek<entry_header>(rest, "an entry's header");
  skip_header(rest, header, "an entry's header");
  fat_entry entry;
  entry.is_ptx = header.kind == ptx_kind;
  entry.architecture = static_cast<int>(header.architecture);
  entry.is_specific = (header.flags & specific_flag) != 0;
  entry.payload = take(rest, header.padded_bytes, "an entry");
  entry.unpacked_bytes = header.padded_bytes;
  if ((header.flags & (zstd_flag | lz4_flag)) != 0) {
    entry.packing = (header.flags & zstd_flag) != 0 ? compression::zstd : compression::lz4;
    bytes padded = entry.payload;
    entry.payload = take(padded, header.packed_bytes, "an entry's compressed data");
    entry.unpacked_bytes = header.unpacked_bytes;
  }
  return entry;
}

// zstd's ratio has no useful bound, so the text grows as it is really produced.
std::string unpack_zstd(bytes payload, std::uint64_t promised) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!context) throw std::bad_alloc();
  std::string text;
  ZSTD_inBuffer input{payload.data(), payload.size(), 0};
  while (text.size() <= promised) {
    // One byte more than was promised shows whether there is more.
    const std::size_t start = text.size();
    text.resize(std::min<std::uint64_t>(start + ZSTD_DStreamOutSize(), promised + 1));
    ZSTD_outBuffer output{text.data(), text.size(), start};
    const std::size_t result = ZSTD_decompressStream(context.get(), &output, &input);
    if (ZSTD_isError(result) != 0)
      fail(fmt::format("an entry's zstd data is damaged: {}", ZSTD_getErrorName(result)));
    text.resize(output.pos);
    if (result == 0) return text;
    if (output.pos < output.size) fail("an entry's zstd data is cut short");
  }
  fail(fmt::format("an entry unpacks to more than its {} bytes", promised));
}

std::string unpack_lz4(bytes payload, std::uint64_t promised) {
  std::string text(std::min(promised, best_lz4_ratio * payload.size()), '\0');
  const int result = LZ4_decompress_safe(reinterpret_cast<const char*>(payload.data()), text.data(),
                                         static_cast<int>(payload.size()), static_cast<int>(text.size()));
  if (result < 0) fail("an entry's LZ4 data is damaged");
  text.resize(result);
  return text;
}

std::string unpack_payload(const fat_entry& entry) {
  if (entry.packing == compression::none)
    return {reinterpret_cast<const char*>(entry.payload.data()), entry.payload.size()};
  std::string text = entry.packing == compression::zstd ? unpack_zstd(entry.payload, entry.unpacked_bytes)
                                                        : unpack_lz4(entry.payload, entry.unpacked_bytes);
  if (text.size() != entry.unpacked_bytes)
    fail(fmt::format("an entry unpacks to {} bytes, not {}", text.size(), entry.unpacked_bytes));
  return text;
}

}  // namespace

std::vector<bytes> containers_of(const void* wrapper) {
  if (wrapper == nullptr) fail("there is no wrapper");
  const auto layout = read<wrapper_layout>(wrapper);
  if (layout.magic != wrapper_magic) fail(fmt::format("the wrapper starts with {:#x}", layout.magic));
  if (layout.version == plain_wrapper) return {container_at(layout.container)};
  if (layout.version != linked_wrapper) fail(fmt::format("the wrapper has version {}", layout.version));

  // The linked container has only machine code. The objects' own have the PTX.
  std::vector<bytes> containers;
  for (const auto* next = layout.linked_containers; next != nullptr && *next != nullptr; ++next)
    containers.push_back(container_at(*next));
  if (containers.empty()) containers.push_back(container_at(layout.container));
  return containers;
}

std::vector<fat_entry> entries_of(bytes container) {
  const container_header header = peek_container(container);
  skip_header(container, header, "a container's header");
  std::vector<fat_entry> entries;
  for (bytes body = take(container, header.body_bytes, "a container"); !body.empty();)
    entries.push_back(take_entry(body));
  return entries;
}

std::string unpack(const fat_entry& entry) {
  if (const auto size = std::max<std::uint64_t>(entry.unpacked_bytes, entry.payload.size());
      size > largest_entry)
    fail(fmt::format("an entry of {} bytes is over the limit of {}", size, largest_entry));
  std::string text = unpack_payload(entry);
  if (entry.is_ptx) text.resize(text.find_last_not_of('\0') + 1);
  return text;
}

}  // namespace muster::check::ptx
