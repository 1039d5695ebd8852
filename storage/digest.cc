#include "storage/digest.h"

#include <openssl/err.h>
#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>

#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <memory>

namespace whorl {
namespace {

class Hasher {
 public:
  Hasher() {
    // Looking the algorithm up costs more than hashing a template.
    static const EVP_MD* const sha256 = EVP_MD_fetch(nullptr, "SHA256", nullptr);
    RequireOpenSsl(EVP_DigestInit_ex(context_.get(), sha256, nullptr));
  }

  void Add(const void* data, size_t size) {
    RequireOpenSsl(EVP_DigestUpdate(context_.get(), data, size));
  }

  std::array<unsigned char, SHA256_DIGEST_LENGTH> Finish() {
    std::array<unsigned char, SHA256_DIGEST_LENGTH> hash;
    RequireOpenSsl(EVP_DigestFinal_ex(context_.get(), hash.data(), nullptr));
    return hash;
  }

 private:
  std::unique_ptr<EVP_MD_CTX, decltype(&EVP_MD_CTX_free)> context_{EVP_MD_CTX_new(),
                                                                   EVP_MD_CTX_free};
};

}  // namespace

Digest DigestOf(std::initializer_list<std::string_view> parts) {
  Hasher hasher;
  for (const std::string_view part : parts) {
    const uint64_t size = part.size();
    hasher.Add(&size, sizeof size);
    hasher.Add(part.data(), part.size());
  }
  Digest digest;
  std::memcpy(digest.data(), hasher.Finish().data(), digest.size());
  return digest;
}

std::string Sha256(std::string_view bytes) {
  Hasher hasher;
  hasher.Add(bytes.data(), bytes.size());
  const auto hash = hasher.Finish();
  return {hash.begin(), hash.end()};
}

std::string RandomBytes(size_t count) {
  std::string bytes(count, '\0');
  RequireOpenSsl(
      RAND_bytes(reinterpret_cast<unsigned char*>(bytes.data()), static_cast<int>(count)));
  return bytes;
}

void RequireOpenSsl(int result) {
  if (result == 1) return;
  ERR_print_errors_fp(stderr);
  std::abort();
}

}  // namespace whorl
