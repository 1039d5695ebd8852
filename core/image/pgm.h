#ifndef WHORL_CORE_IMAGE_PGM_H_
#define WHORL_CORE_IMAGE_PGM_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"

// Binary PGM, which is raw pixels behind three numbers. Leptonica refuses the 10 and 12 bits of
// many sensors in it, and swaps the bytes of 16. Only for this folder.

namespace whorl {

inline constexpr std::string_view kPgmSignature = "P5";

absl::StatusOr<ImageSize> ReadPgmSize(std::string_view bytes);
absl::StatusOr<GreyImage> DecodePgm(std::string_view bytes);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_PGM_H_
