#ifndef WHORL_STORAGE_DIGEST_H_
#define WHORL_STORAGE_DIGEST_H_

#include <array>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <string_view>

namespace whorl {

// The first half of a SHA-256.
using Digest = std::array<char, 16>;

inline std::string_view BytesOf(const Digest& digest) { return {digest.data(), digest.size()}; }

// Different lists give different digests, even if their parts join to the same bytes. Digests are
// stored, so this must not change.
Digest DigestOf(std::initializer_list<std::string_view> parts);

// All 32 bytes, as sha256sum computes them.
std::string Sha256(std::string_view bytes);

// Fit for secrets.
std::string RandomBytes(size_t count);

// Ends the process unless `result`, of an OpenSSL call that fails only without memory, is success.
void RequireOpenSsl(int result);

}  // namespace whorl

#endif  // WHORL_STORAGE_DIGEST_H_
