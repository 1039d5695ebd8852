#include "core/search/saved_segments.h"

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/digest.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

// Smaller tables are about as quick to derive as to load, and are soon merged away.
constexpr size_t kMinSavedPrints = PostingTable::kMaxPrints / 2;

enum Part { kLabel, kSubjects, kDigests, kStarts, kPostings, kPartCount };

std::string Label(const std::string& index_signature, Position position) {
  return absl::StrCat("segment 1; ", index_signature, "; position ", position);
}

template <typename T>
absl::StatusOr<BigVector<T>> LoadPart(TableStore& store, const TableStore::Table& table,
                                      Part part) {
  if (table.part_bytes.size() != kPartCount || table.part_bytes[part] % sizeof(T) != 0) {
    return absl::DataLossError("a saved index table is malformed");
  }
  BigVector<T> values(table.part_bytes[part] / sizeof(T));
  WHORL_RETURN_IF_ERROR(store.Load(table.id, part, std::as_writable_bytes(std::span(values))));
  return values;
}

// A segment without its prints.
struct Skeleton {
  std::shared_ptr<Segment> segment;  // Null if it was made by another index.
  BigVector<uint64_t> digests;
};

absl::StatusOr<Skeleton> LoadSkeleton(TableStore& store, const TableStore::Table& table,
                                      const std::string& index_signature) {
  WHORL_ASSIGN_OR_RETURN(const BigVector<char> label, LoadPart<char>(store, table, kLabel));
  auto segment = std::make_shared<Segment>();
  while (!std::ranges::equal(label, Label(index_signature, segment->position))) {
    if (++segment->position > kLastPosition) return Skeleton{};
  }
  WHORL_ASSIGN_OR_RETURN(segment->subjects, LoadPart<SubjectKey>(store, table, kSubjects));
  WHORL_ASSIGN_OR_RETURN(auto digests, LoadPart<uint64_t>(store, table, kDigests));
  WHORL_ASSIGN_OR_RETURN(auto starts, LoadPart<uint32_t>(store, table, kStarts));
  WHORL_ASSIGN_OR_RETURN(auto postings, LoadPart<Posting>(store, table, kPostings));
  if (digests.size() != segment->size() || !std::ranges::is_sorted(segment->subjects)) {
    return absl::DataLossError("a saved index table is malformed");
  }
  WHORL_ASSIGN_OR_RETURN(
      segment->table,
      PostingTable::Restore(std::move(starts), std::move(postings), digests.size()));
  return Skeleton{std::move(segment), std::move(digests)};
}

// Fills the slots whose prints are still among `prints`, and empties those there.
LiveSegment Populate(Skeleton skeleton, std::span<OwnedPrint> prints) {
  Segment& segment = *skeleton.segment;
  std::vector<PrintView> found(segment.size());
  std::vector<size_t> gone;
  size_t minutiae = 0;
  for (size_t slot = 0; slot < segment.size(); ++slot) {
    const SubjectKey subject = segment.subjects[slot];
    for (auto own = std::ranges::lower_bound(prints, subject, {}, &OwnedPrint::subject);
         own != prints.end() && own->subject == subject && found[slot].empty(); ++own) {
      if (Digest(std::as_bytes(own->print)) == skeleton.digests[slot]) {
        found[slot] = std::exchange(own->print, {});
      }
    }
    if (found[slot].empty()) gone.push_back(slot);
    minutiae += found[slot].size();
  }
  segment.prints.Reserve(found.size(), minutiae);
  for (const PrintView print : found) segment.prints.Append(print);
  LiveSegment live(std::move(skeleton.segment));
  live.Remove(gone);
  return live;
}

}  // namespace

SavedSegments::SavedSegments(TableStore* store, std::string index_signature, ErrorHandler on_error)
    : store_(store), index_signature_(std::move(index_signature)), on_error_(std::move(on_error)) {}

std::vector<LiveSegment> SavedSegments::Restore(PrintsByPosition& prints) {
  if (store_ == nullptr) return {};
  absl::StatusOr<std::vector<TableStore::Table>> tables = store_->List();
  if (!Report(tables.status()).ok()) {
    // Without the list, no id is known to be free.
    store_ = nullptr;
    return {};
  }
  // Newest first: a crash may have left the sources of a merge beside its result.
  std::ranges::sort(*tables, std::greater(), &TableStore::Table::id);
  std::vector<absl::StatusOr<Skeleton>> skeletons(tables->size());
  WorkerPool::Shared().ParallelFor(tables->size(), [&](size_t k) {
    skeletons[k] = LoadSkeleton(*store_, (*tables)[k], index_signature_);
  });

  std::vector<LiveSegment> segments;
  for (size_t k = 0; k < tables->size(); ++k) {
    Saved& saved = saved_.emplace_back(Saved{(*tables)[k].id, {}});
    next_id_ = std::max(next_id_, saved.id + 1);
    if (!Report(skeletons[k].status()).ok() || skeletons[k]->segment == nullptr) continue;
    std::vector<OwnedPrint>& candidates = prints[skeletons[k]->segment->position];
    LiveSegment segment = Populate(*std::move(skeletons[k]), candidates);
    saved.segment = segment.shared();
    if (segment.live_count() > 0) segments.push_back(std::move(segment));
  }
  for (std::vector<OwnedPrint>& rest : prints) {
    std::erase_if(rest, [](const OwnedPrint& owned) { return owned.print.empty(); });
  }
  return segments;
}

bool SavedSegments::SaveOne(std::span<const LiveSegment> segments) {
  if (store_ == nullptr) return false;
  const auto unsaved = std::ranges::find_if(segments, [&](const LiveSegment& segment) {
    return segment->size() >= kMinSavedPrints &&
           std::ranges::none_of(saved_, [&](const Saved& saved) {
             return saved.segment.lock() == segment.shared();
           });
  });
  if (unsaved == segments.end()) return false;

  const Segment& segment = **unsaved;
  const std::string label = Label(index_signature_, segment.position);
  BigVector<uint64_t> digests(segment.size());
  for (size_t slot = 0; slot < segment.size(); ++slot) {
    digests[slot] = Digest(std::as_bytes(segment.prints[slot]));
  }
  const std::array<std::span<const std::byte>, kPartCount> parts = {
      std::as_bytes(std::span(label)), std::as_bytes(std::span(segment.subjects)),
      std::as_bytes(std::span(digests)), std::as_bytes(segment.table->starts()),
      std::as_bytes(segment.table->postings())};
  // Noted first, so that the remains of a failed save are erased too.
  Saved& saved = saved_.emplace_back(Saved{next_id_++, {}});
  if (!Report(store_->Save(saved.id, parts)).ok()) return false;
  saved.segment = unsaved->shared();
  return true;
}

absl::Status SavedSegments::EraseOthers(std::span<const LiveSegment> segments) {
  absl::Status status;
  std::erase_if(saved_, [&](const Saved& saved) {
    if (std::ranges::contains(segments, saved.segment.lock(), &LiveSegment::shared)) return false;
    const absl::Status erased = Report(store_->Erase(saved.id));
    status.Update(erased);
    return erased.ok();
  });
  return status;
}

absl::Status SavedSegments::Report(absl::Status status) const {
  if (!status.ok() && on_error_) on_error_(status);
  return status;
}

}  // namespace whorl
