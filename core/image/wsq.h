#ifndef WHORL_CORE_IMAGE_WSQ_H_
#define WHORL_CORE_IMAGE_WSQ_H_

#include <string_view>

#include "absl/status/statusor.h"
#include "core/image/grey_image.h"

// The FBI's Wavelet Scalar Quantization (IAFIS-IC-0110), with filters of odd or even length.

namespace whorl {

inline constexpr std::string_view kWsqSignature = "\xff\xa0\xff";

// The resolution is that of NIST's comment, if the file has one.
absl::StatusOr<GreyImage> DecodeWsq(std::string_view bytes);

absl::StatusOr<ImageSize> ReadWsqSize(std::string_view bytes);

}  // namespace whorl

#endif  // WHORL_CORE_IMAGE_WSQ_H_
