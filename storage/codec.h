#ifndef WHORL_STORAGE_CODEC_H_
#define WHORL_STORAGE_CODEC_H_

#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "absl/status/statusor.h"

namespace whorl {

// The 256 secret bits of a key file.
class Key {
 public:
  // 64 hexadecimal digits in either case. Blanks, line ends and a byte order mark are ignored.
  // INVALID_ARGUMENT for anything else.
  static absl::StatusOr<Key> Parse(std::string_view text);

  // 32 bytes that reveal nothing of the key, nor of what it derives for another `purpose`.
  std::string Derive(std::string_view purpose) const;

 private:
  explicit Key(std::string secret) : secret_(std::move(secret)) {}

  std::string secret_;
};

// What every value passes through on its way to and from the disk. With a key that is AES-256-GCM
// under a random nonce, bound to the value's `place` so that it cannot be moved to another. Without
// one it is the value itself, which RocksDB's checksums guard. Thread-safe.
class Codec {
 public:
  Codec(const std::optional<Key>& key, std::string_view gallery_id);

  // Safe to store in clear, and equal only for codecs that read each other. Empty without a key.
  const std::string& key_check() const { return key_check_; }

  // Both return a view of their input or of `buffer`.
  std::string_view Encode(std::string_view place, std::string_view value,
                          std::string& buffer) const;
  // DATA_LOSS if `stored` is not what Encode gave for this place.
  absl::StatusOr<std::string_view> Decode(std::string_view place, std::string_view stored,
                                          std::string& buffer) const;

 private:
  std::string cipher_key_;
  std::string key_check_;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_CODEC_H_
