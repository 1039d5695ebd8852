#ifndef WHORL_CORE_SAMPLE_IMAGES_H_
#define WHORL_CORE_SAMPLE_IMAGES_H_

#include <cstddef>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/record.h"
#include "core/image/grey_image.h"
#include "core/sample/sample.h"

// From the images in a file to fingers. Only for this folder.

namespace whorl {

// Decoded, and again as scaled to 500 dpi. A ten-print card at 1,000 dpi has about 50 million.
inline constexpr size_t kMaxPixelsInFile = size_t{96} << 20;
// 15 cm, twice the side of a slap.
inline constexpr int kMaxSideAtCoreDpi = 3000;

// From left to right: each finger, or why it is unusable.
using SlapTips = std::vector<absl::StatusOr<SampleFinger>>;

// Reads the images of one file, and holds them together to kMaxPixelsInFile.
class ImageReader {
 public:
  explicit ImageReader(const SampleOptions& options) : options_(options) {}

  // With square pixels, and the record's resolution if it states one, else the image's own.
  absl::StatusOr<GreyImage> Decode(const ImageView& view);

  // The finger in `image`, at the resolution of the request, else of the image, else of its ridges.
  absl::StatusOr<SampleFinger> ReadFinger(const GreyImage& image,
                                          std::vector<std::string>& notices);

  // The same for a slap: up to `max_fingers` fingertips.
  absl::StatusOr<SlapTips> ReadSlap(const GreyImage& image, int max_fingers,
                                    std::vector<std::string>& notices);

 private:
  struct Attempt {
    SampleFinger finger;
    float ridge_period_px;
    float evidence;  // For each pixel.
  };

  struct SlapAttempt {
    SlapTips tips;
    // Whether the ridges of most tips confirm the resolution.
    bool credible = false;
  };

  // Whether its ridges leave no doubt about the resolution at which it was read.
  static bool Confirms(const Attempt& attempt);

  absl::Status Spend(int width, int height);
  // The resolution of the request, else of the image if it can be true, else 0.
  int StatedDpi(const GreyImage& image) const;
  DpiSource StatedSource() const;
  absl::StatusOr<GreyImage> ToCoreDpi(const GreyImage& image, int dpi);
  absl::StatusOr<Attempt> ReadScaled(GreyImage scaled, int dpi, DpiSource source) const;
  absl::StatusOr<Attempt> ReadAt(const GreyImage& image, int dpi, DpiSource source);
  // `stated` is what StatedDpi gave, which is not read again.
  absl::StatusOr<Attempt> ReadAtGuessedDpi(const GreyImage& image,
                                           const absl::StatusOr<Attempt>& stated);
  absl::StatusOr<SlapAttempt> SplitAt(const GreyImage& image, int max_fingers, int dpi,
                                      DpiSource source);

  SampleOptions options_;
  size_t pixels_left_ = kMaxPixelsInFile;
};

}  // namespace whorl

#endif  // WHORL_CORE_SAMPLE_IMAGES_H_
