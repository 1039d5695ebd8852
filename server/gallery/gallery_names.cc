#include "server/gallery/gallery_names.h"

#include <algorithm>

#include "absl/strings/ascii.h"

namespace whorl {
namespace {

constexpr size_t kMaxNameBytes = 64;

bool IsNameCharacter(char character) {
  return absl::ascii_islower(character) || absl::ascii_isdigit(character) || character == '-' ||
         character == '_';
}

}  // namespace

absl::Status CheckGalleryName(const std::string& name) {
  if (!name.empty() && name.size() <= kMaxNameBytes && std::ranges::all_of(name, IsNameCharacter)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "a gallery's name has 1 to 64 small letters, digits, hyphens or underscores");
}

}  // namespace whorl
