#ifndef WHORL_CORE_BASE_DIGEST_H_
#define WHORL_CORE_BASE_DIGEST_H_

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>

#include "core/base/random.h"

namespace whorl {

// A hash that is the same in every process, for noticing that something saved is stale. It is no
// defence against an adversary.
inline uint64_t Digest(std::span<const std::byte> bytes) {
  uint64_t digest = bytes.size();
  uint64_t word = 0;
  for (; bytes.size() >= sizeof word; bytes = bytes.subspan(sizeof word)) {
    std::memcpy(&word, bytes.data(), sizeof word);
    digest = Mix(digest) + word;
  }
  for (const std::byte byte : bytes) digest = Mix(digest) + static_cast<uint8_t>(byte);
  return Mix(digest);
}

}  // namespace whorl

#endif  // WHORL_CORE_BASE_DIGEST_H_
