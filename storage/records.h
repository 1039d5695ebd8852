#ifndef WHORL_STORAGE_RECORDS_H_
#define WHORL_STORAGE_RECORDS_H_

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "absl/time/time.h"
#include "core/minutiae/finger.h"
#include "core/search/search_options.h"
#include "storage/digest.h"

namespace whorl {

// A subject's key is its gallery's number above a serial number, so that a gallery is a range of
// keys. Neither number is used twice.
using GalleryNumber = uint32_t;
inline constexpr int kSerialBits = 40;
inline constexpr GalleryNumber kLastGalleryNumber = (1 << (64 - kSerialBits)) - 2;

constexpr GalleryNumber GalleryOf(SubjectKey subject) { return subject >> kSerialBits; }
constexpr uint64_t SerialOf(SubjectKey subject) { return subject % (SubjectKey{1} << kSerialBits); }
// Below every key of `gallery`.
constexpr SubjectKey BaseKeyOf(GalleryNumber gallery) { return SubjectKey{gallery} << kSerialBits; }

inline constexpr std::string_view kDefaultGallery = "default";
inline constexpr size_t kMaxSubjectIdBytes = 256;

// As the API has them.
struct GallerySettings {
  bool require_duplicate_check = false;
  double false_alarm_rate = kDefaultFalseAlarmRate;

  friend bool operator==(const GallerySettings&, const GallerySettings&) = default;
};

struct GalleryRecord {
  GalleryNumber number = 0;
  std::string name{kDefaultGallery};
  GallerySettings settings = {};

  friend bool operator==(const GalleryRecord&, const GalleryRecord&) = default;
};

struct GalleryList {
  std::vector<GalleryRecord> galleries = {{}};
  GalleryNumber last_number = 0;

  // Null if there is none.
  const GalleryRecord* Numbered(GalleryNumber number) const {
    const auto found = std::ranges::find(galleries, number, &GalleryRecord::number);
    return found == galleries.end() ? nullptr : &*found;
  }

  friend bool operator==(const GalleryList&, const GalleryList&) = default;
};

struct GalleryCounts {
  size_t subjects = 0;
  size_t prints = 0;
  size_t sweeps = 0;

  GalleryCounts& operator+=(const GalleryCounts& more) {
    subjects += more.subjects;
    prints += more.prints;
    sweeps += more.sweeps;
    return *this;
  }

  GalleryCounts& operator-=(const GalleryCounts& fewer) {
    subjects -= fewer.subjects;
    prints -= fewer.prints;
    sweeps -= fewer.sweeps;
    return *this;
  }
};

using Attributes = std::map<std::string, std::string>;

// Stands for a sample, whose bytes are stored apart so that start-up need not read them.
struct SampleRecord {
  Digest digest{};
  uint32_t size_bytes = 0;
  // Of the last extractor to be run on it; 0 if it holds no image.
  uint32_t extractor_version = 0;

  friend bool operator==(const SampleRecord&, const SampleRecord&) = default;
};

// One impression or sweep that was read from a sample.
struct FingerRecord {
  uint32_t sample = 0;  // Its index in SubjectRecord::samples.
  Position position = kUnknownPosition;
  std::optional<Print> print = std::nullopt;
  uint32_t stripe_count = 0;
  // As the API's Finger has them.
  uint32_t dpi = 0;
  uint32_t dpi_source = 0;
  std::optional<uint32_t> quality = std::nullopt;
  uint32_t extractor_version = 0;
  // Where the print's centre is in its image, at 500 dpi.
  int32_t centre_x = 0;
  int32_t centre_y = 0;

  bool is_sweep() const { return stripe_count > 0; }

  friend bool operator==(const FingerRecord&, const FingerRecord&) = default;
};

struct SubjectRecord {
  std::string id;
  uint64_t revision = 0;
  absl::Time create_time;  // Both are kept to the microsecond.
  absl::Time update_time;
  std::vector<SampleRecord> samples = {};
  std::vector<FingerRecord> fingers = {};
  Attributes attributes = {};
  // Subjects known to be other people, which list this one too. Being a key, the entry of one that
  // was deleted tells nothing.
  std::vector<SubjectKey> different_from = {};

  // Fingers are in the order of their samples.
  std::span<const FingerRecord> FingersOf(uint32_t sample) const {
    return {std::ranges::lower_bound(fingers, sample, {}, &FingerRecord::sample),
            std::ranges::upper_bound(fingers, sample, {}, &FingerRecord::sample)};
  }

  std::vector<Finger> Prints() const {
    std::vector<Finger> prints;
    for (const FingerRecord& finger : fingers) {
      if (finger.print) prints.push_back({finger.position, *finger.print});
    }
    return prints;
  }

  friend bool operator==(const SubjectRecord&, const SubjectRecord&) = default;
};

// Proof that a write with some request id took effect. It may outlive its subject, so it holds
// nothing from which the subject's id could be told.
struct Receipt {
  Digest write_digest{};
  SubjectKey subject = 0;
  uint64_t revision = 0;

  friend bool operator==(const Receipt&, const Receipt&) = default;
};

}  // namespace whorl

#endif  // WHORL_STORAGE_RECORDS_H_
