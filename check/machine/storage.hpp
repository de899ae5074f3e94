#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

namespace muster::check {

// Where an uninitialised value came from: an index into the machine's list of such loads, or 0 for memory
// that nothing has written.
using origin_id = std::uint32_t;

// Set while a value has only been copied since a load that was partly initialised, as a padded struct's is.
inline constexpr origin_id maybe_padding = origin_id{1} << 31;

// Zeroed bytes that take up memory only once they are touched.
class lazy_bytes {
 public:
  lazy_bytes() = default;
  explicit lazy_bytes(std::uint64_t size);  // throws std::bad_alloc

  [[nodiscard]] std::uint8_t* data() const { return bytes_.get(); }

  // From this size on they are whole pages of their own.
  static constexpr std::uint64_t mapped_size = std::uint64_t{256} << 10;

 private:
  struct unmapper {
    std::uint64_t size;
    void operator()(std::uint8_t* bytes) const;
  };
  std::unique_ptr<std::uint8_t, unmapper> bytes_{nullptr, unmapper{0}};
};

// Bytes of global or shared memory, and which of their bits have been given a value.
class storage {
 public:
  storage() = default;
  explicit storage(std::uint64_t size);

  // The host's writes to these go unseen, so they always count as initialised.
  static storage for_host(std::uint64_t size);
  static storage borrowed(void* first, std::uint64_t size);
  [[nodiscard]] bool is_borrowed() const { return bytes_ != owned_.data(); }

  [[nodiscard]] std::uint64_t size() const { return size_; }
  [[nodiscard]] std::uint8_t* bytes() const { return bytes_; }

  // A set bit for each initialised one. Null if they all count as initialised.
  [[nodiscard]] std::uint8_t* known() const { return known_.data(); }

  // Origins are kept for each four bytes.
  [[nodiscard]] origin_id origin_at(std::uint64_t offset) const;
  void set_origin(std::uint64_t offset, std::uint64_t bytes, origin_id origin);
  [[nodiscard]] bool has_origins() const { return origins_.data() != nullptr; }

  void mark_known(std::uint64_t offset, std::uint64_t bytes) const;

  // Moves bytes along with what is known of them. The ranges may overlap.
  void copy_from(std::uint64_t offset, const storage& source, std::uint64_t source_offset,
                 std::uint64_t bytes);

  // Makes it as it was when new.
  void reset();

  // Frees the bytes. The size stays, and so do addresses that the host knows, which nothing else may take.
  void discard();

 private:
  std::uint64_t size_ = 0;
  std::uint8_t* bytes_ = nullptr;
  lazy_bytes owned_;
  lazy_bytes known_;
  lazy_bytes origins_;
};

}  // namespace muster::check
