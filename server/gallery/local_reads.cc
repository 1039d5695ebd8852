// Reading and searching a local registry.

#include <optional>
#include <utility>

#include "core/base/status_macros.h"
#include "server/gallery/local_registry.h"
#include "server/gallery/stored_sweeps.h"

namespace whorl {
namespace {

Findings::Leaders LeadersOf(const SearchResult& result, const SubjectIds& ids) {
  Findings::Leaders leaders{{}, result.population};
  for (const Candidate& candidate : result.candidates) {
    // A subject without an id was deleted during the search.
    if (std::optional<std::string> id = ids.IdOf(candidate.subject)) {
      leaders.subjects.push_back({candidate.subject, *std::move(id), candidate.score});
    }
  }
  return leaders;
}

}  // namespace

std::optional<SubjectKey> LocalRegistry::KeyOf(GalleryNumber gallery, const std::string& id) const {
  const std::shared_ptr<Gallery> held = Numbered(gallery);
  return held == nullptr ? std::nullopt : held->ids.KeyOf(id);
}

absl::StatusOr<std::optional<std::string>> LocalRegistry::IdOf(SubjectKey key) const {
  const std::shared_ptr<Gallery> held = Numbered(GalleryOf(key));
  return held == nullptr ? std::nullopt : held->ids.IdOf(key);
}

absl::StatusOr<StoredSubject> LocalRegistry::ReadRecord(const Store::Reader& reader,
                                                        GalleryNumber gallery,
                                                        const std::string& id) const {
  const std::optional<SubjectKey> key = KeyOf(gallery, id);
  if (!key) return NoSuchSubject(id);
  WHORL_ASSIGN_OR_RETURN(std::optional<SubjectRecord> record, reader.Subject(*key));
  if (!record) return NoSuchSubject(id);
  return StoredSubject{*key, *std::move(record)};
}

absl::StatusOr<StoredSubject> LocalRegistry::ReadSubject(GalleryNumber gallery,
                                                         const std::string& id,
                                                         WithSamples samples) const {
  const Store::Reader reader(*store_);
  WHORL_ASSIGN_OR_RETURN(StoredSubject subject, ReadRecord(reader, gallery, id));
  WHORL_RETURN_IF_ERROR(reader.AddSamples(subject, samples));
  return subject;
}

absl::StatusOr<Page> LocalRegistry::ReadPage(const PageRequest& request) const {
  return Store::Reader(*store_).ReadPage(request);
}

absl::StatusOr<Findings> LocalRegistry::Search(std::span<const GalleryNumber> galleries,
                                               const Probe& probe, const SearchOptions& options,
                                               Tolerance /*tolerance*/) const {
  const auto fetch = [this](SubjectKey key) -> absl::StatusOr<std::vector<EnrolledSweep>> {
    const Store::Reader reader(*store_);
    WHORL_ASSIGN_OR_RETURN(const std::optional<SubjectRecord> record, reader.Subject(key));
    if (!record) return std::vector<EnrolledSweep>();
    WHORL_ASSIGN_OR_RETURN(References references, ReadReferences(reader, samples(), key, *record));
    return std::move(references.sweeps);
  };
  Findings findings;
  for (const GalleryNumber number : galleries) {
    const std::shared_ptr<Gallery> gallery = Numbered(number);
    if (gallery == nullptr) continue;
    Findings::InGallery& found = findings.galleries[number];
    if (!probe.prints.empty()) {
      WHORL_ASSIGN_OR_RETURN(const SearchResult result,
                             gallery->prints->Search(probe.prints, options));
      found.by_prints = LeadersOf(result, gallery->ids);
      findings.work += result.work;
    }
    if (probe.sweeps.empty()) continue;
    const absl::StatusOr<SearchResult> result =
        gallery->sweeps.Search(probe.sweeps, options, fetch);
    if (absl::IsFailedPrecondition(result.status())) {
      found.obstacle = result.status();
      continue;
    }
    WHORL_RETURN_IF_ERROR(result.status());
    found.by_sweeps = LeadersOf(*result, gallery->ids);
    findings.work += result->work;
  }
  return findings;
}

absl::StatusOr<Verdict> LocalRegistry::Verify(GalleryNumber gallery, const std::string& id,
                                              const Probe& probe,
                                              const CompareOptions& options) const {
  StoredSubject subject;
  References references;
  {
    const Store::Reader reader(*store_);
    WHORL_ASSIGN_OR_RETURN(subject, ReadRecord(reader, gallery, id));
    if (!probe.sweeps.empty()) {
      const auto read = [&](uint32_t sample) {
        return reader.Sample(subject.key, subject.record, sample);
      };
      WHORL_ASSIGN_OR_RETURN(references,
                             ReadReferences(reader, samples(), subject.key, subject.record));
      WHORL_RETURN_IF_ERROR(
          AddTouchReferences(samples(), subject.record, read, probe.sweeps, references));
    }
  }
  return Judge(subject.record, references, probe, options);
}

}  // namespace whorl
