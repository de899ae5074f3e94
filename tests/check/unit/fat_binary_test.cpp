#include "check/ptx/fat_binary.hpp"

#include <gtest/gtest.h>
#include <zstd.h>

#include <array>
#include <cstring>
#include <string>

#include "tests/check/fuzz/harness.hpp"

namespace muster::check::ptx {
namespace {

// Where the fields of a container and of its first entry are.
constexpr std::size_t container_header_bytes_at = 6;
constexpr std::size_t body_bytes_at = 8;
constexpr std::size_t entry_at = 16;
constexpr std::size_t entry_header_bytes_at = entry_at + 4;
constexpr std::size_t padded_bytes_at = entry_at + 8;
constexpr std::size_t packed_bytes_at = entry_at + 16;
constexpr std::size_t unpacked_bytes_at = entry_at + 56;

// Made by nvcc, and named after its --compress-mode.
std::string sample(const std::string& name) {
  return harness::read_file(MUSTER_FUZZ_SEEDS "/fat_binary/" + name + ".fatbin");
}

std::span<const std::byte> bytes_of(const std::string& data) { return std::as_bytes(std::span(data)); }

template <class Field>
bool is_accepted_with(std::string container, std::size_t offset, Field value) {
  std::memcpy(&container[offset], &value, sizeof value);
  return harness::try_fat_binary(container);
}

struct wrapper {
  std::uint32_t magic = 0x466243B1;
  std::uint32_t version = 1;
  const char* container = nullptr;
  const char* const* linked = nullptr;
};

void expect_two_ptx_entries(const std::string& name, compression packing) {
  SCOPED_TRACE(name);
  const std::string container = sample(name);
  const std::vector<fat_entry> entries = entries_of(bytes_of(container));
  ASSERT_EQ(entries.size(), 2U);
  EXPECT_EQ(entries[0].architecture + entries[1].architecture, 75 + 90);
  for (const fat_entry& entry : entries) {
    EXPECT_TRUE(entry.is_ptx);
    EXPECT_EQ(entry.packing, packing);
    EXPECT_EQ(entry.is_specific, entry.architecture == 90);
    const std::string text = unpack(entry);
    EXPECT_EQ(text.find('\0'), std::string::npos);
    const module parsed = parse(text);
    EXPECT_EQ(parsed.target, entry.architecture);
    EXPECT_EQ(parsed.functions.at(0).name, "_Z5countPi");
  }
}

TEST(FatBinary, UnpacksEveryModeOfCompression) {
  expect_two_ptx_entries("none", compression::none);
  expect_two_ptx_entries("speed", compression::lz4);
  expect_two_ptx_entries("size", compression::zstd);
}

TEST(FatBinary, TellsMachineCodeFromPtx) {
  const std::string container = sample("machine_code");
  const fat_entry entry = entries_of(bytes_of(container)).at(0);
  EXPECT_FALSE(entry.is_ptx);
  EXPECT_EQ(unpack(entry).substr(1, 3), "ELF");
}

TEST(FatBinary, UnpacksVeryRepetitiveText) {
  const std::string text(1'000'000, 'x');
  std::string packed(1000, '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), text.data(), text.size(), 1));
  EXPECT_TRUE(unpack({true, 90, compression::zstd, text.size(), bytes_of(packed)}) == text);
}

TEST(FatBinary, FindsTheContainersOfAWrapper) {
  const std::string linked = sample("machine_code");
  const std::string first = sample("none");
  const std::string second = sample("size");
  const wrapper plain{.container = first.data()};
  const auto only = containers_of(&plain);
  ASSERT_EQ(only.size(), 1U);
  EXPECT_EQ(only[0].size(), first.size());

  const std::array<const char*, 3> objects{first.data(), second.data(), nullptr};
  const wrapper relocatable{.version = 2, .container = linked.data(), .linked = objects.data()};
  const auto both = containers_of(&relocatable);
  ASSERT_EQ(both.size(), 2U);
  EXPECT_EQ(both[0].data(), bytes_of(first).data());
  EXPECT_EQ(both[1].size(), second.size());

  const wrapper without_objects{.version = 2, .container = linked.data(), .linked = &objects.back()};
  EXPECT_EQ(containers_of(&without_objects).at(0).size(), linked.size());
}

TEST(FatBinary, RefusesDamagedWrappers) {
  const std::string container = sample("none");
  EXPECT_THROW(containers_of(nullptr), damaged_input);
  for (const wrapper& damaged :
       {wrapper{}, wrapper{.magic = 1, .container = container.data()},
        wrapper{.version = 3, .container = container.data()}, wrapper{.container = container.data() + 1}})
    EXPECT_THROW(containers_of(&damaged), damaged_input);
}

TEST(FatBinary, RefusesImpossibleSizes) {
  const std::string container = sample("none");
  EXPECT_FALSE(is_accepted_with(container, container_header_bytes_at, std::uint16_t{8}));
  EXPECT_FALSE(is_accepted_with(container, body_bytes_at, ~std::uint64_t{0}));
  EXPECT_FALSE(is_accepted_with(container, entry_header_bytes_at, std::uint32_t{0}));
  EXPECT_FALSE(is_accepted_with(container, padded_bytes_at, ~std::uint64_t{0}));
}

TEST(FatBinary, RefusesCompressedDataOfTheWrongSize) {
  for (const std::string& container : {sample("speed"), sample("size")}) {
    const std::uint64_t right = entries_of(bytes_of(container)).at(0).unpacked_bytes;
    EXPECT_TRUE(is_accepted_with(container, unpacked_bytes_at, right));
    for (const std::uint64_t wrong : {right - 1, right + 1, std::uint64_t{1} << 30, ~std::uint64_t{0}})
      EXPECT_FALSE(is_accepted_with(container, unpacked_bytes_at, wrong)) << wrong;
    for (const std::uint32_t wrong : {0U, 20U, ~0U})
      EXPECT_FALSE(is_accepted_with(container, packed_bytes_at, wrong)) << wrong;
  }
}

TEST(FatBinary, SurvivesTruncationAndMutation) {
  for (const std::string& container : {sample("none"), sample("speed"), sample("size")}) {
    for (std::size_t size = 0; size < container.size(); ++size)
      EXPECT_FALSE(harness::try_fat_binary(container.substr(0, size))) << size;
    EXPECT_GT(harness::count_refused_mutations(container, harness::try_fat_binary), 0);
  }
}

}  // namespace
}  // namespace muster::check::ptx
