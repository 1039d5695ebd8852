#include "storage/codec.h"

#include <openssl/evp.h>
#include <openssl/hmac.h>
#include <openssl/sha.h>

#include <algorithm>
#include <memory>

#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "storage/digest.h"

namespace whorl {
namespace {

constexpr size_t kKeyDigits = 64;
constexpr int kNonceBytes = 12;
constexpr int kTagBytes = 16;

const unsigned char* In(std::string_view bytes) {
  return reinterpret_cast<const unsigned char*>(bytes.data());
}

// One value's pass through AES-256-GCM.
class Gcm {
 public:
  enum Direction { kDecrypt = 0, kEncrypt = 1 };

  Gcm(Direction direction, std::string_view key, std::string_view nonce, std::string_view place) {
    static const EVP_CIPHER* const cipher = EVP_CIPHER_fetch(nullptr, "AES-256-GCM", nullptr);
    RequireOpenSsl(EVP_CipherInit_ex2(get(), cipher, In(key), In(nonce), direction, nullptr));
    Transform(place, nullptr);
  }

  void Transform(std::string_view in, char* out) {
    if (in.empty()) return;
    int written = 0;
    RequireOpenSsl(EVP_CipherUpdate(get(), reinterpret_cast<unsigned char*>(out), &written, In(in),
                                    static_cast<int>(in.size())));
  }

  void WriteTag(char* tag) {
    RequireOpenSsl(Finish());
    RequireOpenSsl(EVP_CIPHER_CTX_ctrl(get(), EVP_CTRL_GCM_GET_TAG, kTagBytes, tag));
  }

  bool HasTag(std::string tag) {
    RequireOpenSsl(EVP_CIPHER_CTX_ctrl(get(), EVP_CTRL_GCM_SET_TAG, kTagBytes, tag.data()));
    return Finish() == 1;
  }

 private:
  EVP_CIPHER_CTX* get() { return context_.get(); }

  int Finish() {
    unsigned char unused = 0;
    int written = 0;
    return EVP_CipherFinal_ex(get(), &unused, &written);
  }

  std::unique_ptr<EVP_CIPHER_CTX, decltype(&EVP_CIPHER_CTX_free)> context_{EVP_CIPHER_CTX_new(),
                                                                           EVP_CIPHER_CTX_free};
};

}  // namespace

absl::StatusOr<Key> Key::Parse(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::string digits(text);
  std::erase_if(digits, absl::ascii_isspace);
  if (digits.size() != kKeyDigits || !std::ranges::all_of(digits, absl::ascii_isxdigit)) {
    return absl::InvalidArgumentError(
        "a key file holds 64 hexadecimal digits, such as `openssl rand -hex 32` prints");
  }
  return Key(absl::HexStringToBytes(digits));
}

std::string Key::Derive(std::string_view purpose) const {
  std::string derived(SHA256_DIGEST_LENGTH, '\0');
  RequireOpenSsl(HMAC(EVP_sha256(), secret_.data(), static_cast<int>(secret_.size()), In(purpose),
                      purpose.size(), reinterpret_cast<unsigned char*>(derived.data()),
                      nullptr) != nullptr);
  return derived;
}

Codec::Codec(const std::optional<Key>& key, std::string_view gallery_id) {
  if (!key) return;
  cipher_key_ = key->Derive(std::string("values ").append(gallery_id));
  key_check_ = key->Derive(std::string("check ").append(gallery_id));
}

std::string_view Codec::Encode(std::string_view place, std::string_view value,
                               std::string& buffer) const {
  if (cipher_key_.empty()) return value;
  buffer.assign(RandomBytes(kNonceBytes));
  buffer.resize(kNonceBytes + value.size() + kTagBytes);
  Gcm gcm(Gcm::kEncrypt, cipher_key_, buffer, place);
  gcm.Transform(value, &buffer[kNonceBytes]);
  gcm.WriteTag(&buffer[kNonceBytes + value.size()]);
  return buffer;
}

absl::StatusOr<std::string_view> Codec::Decode(std::string_view place, std::string_view stored,
                                               std::string& buffer) const {
  if (cipher_key_.empty()) return stored;
  if (stored.size() >= kNonceBytes + kTagBytes) {
    buffer.resize(stored.size() - kNonceBytes - kTagBytes);
    Gcm gcm(Gcm::kDecrypt, cipher_key_, stored, place);
    gcm.Transform(stored.substr(kNonceBytes, buffer.size()), buffer.data());
    if (gcm.HasTag(std::string(stored.substr(kNonceBytes + buffer.size())))) return buffer;
  }
  return absl::DataLossError("stored data is damaged: a value fails its authentication");
}

}  // namespace whorl
