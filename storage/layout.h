#ifndef WHORL_STORAGE_LAYOUT_H_
#define WHORL_STORAGE_LAYOUT_H_

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

#include "absl/status/statusor.h"
#include "storage/records.h"

// The stored format: which key of which column holds what. Numbers in keys are big-endian, so that
// keys sort as they do. No key says anything about a person, since RocksDB keeps deleted keys in
// its own bookkeeping.

namespace whorl {

inline constexpr uint32_t kFormatVersion = 1;

enum class Column : uint8_t {
  kMeta,        // The names below.
  kSubjects,    // NumberKey(subject) -> EncodeSubject
  kSamples,     // PairKey(subject, sample) -> the sample as it was sent
  kReceipts,    // NumberKey(day) + a digest of the request id -> EncodeReceipt
  kErasures,    // PairKey(time in microseconds, subject) -> nothing; awaits a purge
  kSignatures,  // PairKey(subject, finger) -> derived from a sweep, for a search's first pass
  kFeatures,    // PairKey(subject, finger) -> derived from a sweep, for a comparison
};
inline constexpr std::array<std::string_view, 7> kColumnNames = {
    "default", "subjects", "samples", "receipts", "erasures", "signatures", "features"};

inline constexpr std::string_view kHeaderKey = "header";
inline constexpr std::string_view kGalleriesKey = "galleries";
inline constexpr std::string_view kSweepVersionKey = "sweep_version";
inline constexpr std::string_view kProgressKey = "progress";

// Of the key that the gallery's next subject gets.
std::string NextSubjectKey(GalleryNumber gallery);

std::string NumberKey(uint64_t number);
std::string PairKey(uint64_t first, uint64_t second);
// The `index`th number in `key`. DATA_LOSS if it has none.
absl::StatusOr<uint64_t> NumberIn(std::string_view key, size_t index = 0);

// The decoders give DATA_LOSS for anything that an encoder cannot have written.
std::string EncodeGalleries(const GalleryList& list);
absl::StatusOr<GalleryList> DecodeGalleries(std::string_view bytes);
std::string EncodeSubject(const SubjectRecord& record);
absl::StatusOr<SubjectRecord> DecodeSubject(std::string_view bytes);
std::string EncodeReceipt(const Receipt& receipt);
absl::StatusOr<Receipt> DecodeReceipt(std::string_view bytes);

}  // namespace whorl

#endif  // WHORL_STORAGE_LAYOUT_H_
