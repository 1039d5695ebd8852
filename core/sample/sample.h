#ifndef WHORL_CORE_SAMPLE_SAMPLE_H_
#define WHORL_CORE_SAMPLE_SAMPLE_H_

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/status/statusor.h"
#include "core/formats/minutiae_record.h"
#include "core/formats/record.h"
#include "core/formats/xyt.h"
#include "core/image/grey_image.h"
#include "core/minutiae/finger.h"

// The one way from whatever a user holds to fingers that can be compared. All of it is
// thread-safe, and every failure is INVALID_ARGUMENT with the cause.

namespace whorl {

// What the caller knows, and wants.
struct SampleOptions {
  // Overrides the file's own position. Refused for a file that holds several positions.
  Position position = kUnknownPosition;
  // Overrides the file's own resolution; 0 leaves it to the file.
  int dpi = 0;
  // An .xyt file is read only if this names its convention. Other files ignore it.
  XytConvention xyt_convention = XytConvention::kUnnamed;
  // Whether to fill SampleFinger::image.
  bool keep_images = false;
};

enum class DpiSource {
  kRequest,
  kFile,
  // The image stated no resolution that can be true.
  kRidgeSpacing,
  // An .xyt file or a plain list, which state none: 500 dpi.
  kFormatDefault,
};

// "request", "file", "ridge spacing" or "format default".
std::string_view Name(DpiSource source);

struct SampleFinger {
  Finger finger;
  // The minutiae of `finger` before centring: at 500 dpi, from the top left corner of the image.
  std::vector<RatedMinutia> minutiae = {};
  // 0 to 100, for a finger that Whorl extracted from an image.
  std::optional<int> quality = std::nullopt;
  // The resolution at which the sample was taken to be.
  int dpi = kCoreDpi;
  DpiSource dpi_source = DpiSource::kFile;
  // kExtractorVersion, or 0 if the sample listed its minutiae.
  int extractor_version = 0;
  // The size of the image at 500 dpi; 0 if the sample does not say.
  int width = 0;
  int height = 0;
  // At 500 dpi with dark ridges. Empty unless it was asked for and the sample has one.
  GreyImage image = {};
  // A template's own word, on its maker's scale; else 0.
  int stated_quality = 0;

  int minutia_count() const { return static_cast<int>(finger.print.view().size()); }
};

struct SampleContent {
  // Such as "PNG image" or "ISO/IEC 19794-2:2005 minutiae record".
  std::string format = {};
  // In the file's order, and never empty.
  std::vector<SampleFinger> fingers = {};
  // What the user should hear of: each finger that was unusable or skipped, a resolution that was
  // guessed. Whole sentences, free of biometric data.
  std::vector<std::string> notices = {};
  TextFields fields = {};
};

// Reads a template, an image, an image record or an ANSI/NIST-ITL transaction, recognised by its
// signature. Fails if no finger in it is usable. An image costs a few milliseconds.
absl::StatusOr<SampleContent> ReadSample(std::string_view file, const SampleOptions& options = {});

// Reads raw grey pixels, whose `dpi` counts as the file's. Checks their size.
absl::StatusOr<SampleContent> ReadSample(const GreyImage& image, const SampleOptions& options = {});

// Reads a plain list, at 500 dpi unless `options` say otherwise.
absl::StatusOr<SampleContent> ReadSample(std::span<const ListedMinutia> minutiae,
                                         const SampleOptions& options = {});

// A minutiae record with a view for each of `fingers`.
absl::StatusOr<std::string> WriteTemplate(std::span<const SampleFinger> fingers,
                                          MinutiaeStandard standard);

// The text of one Type-2 field, named like "2.018" or "18", without decoding any image.
absl::StatusOr<std::string> ReadTextField(std::string_view file, std::string_view field);

// Whether reading `file` may run the extractor, so that the result depends on its version. Cheap.
bool MayHoldImages(std::string_view file);

}  // namespace whorl

#endif  // WHORL_CORE_SAMPLE_SAMPLE_H_
