#include "core/search/catalog.h"

#include <algorithm>
#include <utility>

#include "absl/time/clock.h"
#include "core/base/status_macros.h"
#include "core/search/merge_policy.h"
#include "core/search/search.h"

namespace whorl {
namespace {

// With no new table for this long, no bulk enrolment is under way.
constexpr absl::Duration kLeisureAfter = absl::Seconds(2);

void SortBySubject(std::vector<OwnedPrint>& prints) {
  if (!std::ranges::is_sorted(prints, {}, &OwnedPrint::subject)) {
    std::ranges::stable_sort(prints, {}, &OwnedPrint::subject);
  }
}

void AppendLivePrints(const LiveSegment& segment, std::vector<OwnedPrint>& prints) {
  for (size_t slot = 0; slot < segment->size(); ++slot) {
    if (segment.IsLive(slot)) prints.push_back({segment->subjects[slot], segment->prints[slot]});
  }
}

void AddSegments(PrintsByPosition& prints, const Index& index, Snapshot& snapshot) {
  for (Position position = 0; position <= kLastPosition; ++position) {
    SortBySubject(prints[position]);
    for (LiveSegment& segment :
         BuildSegments(position, prints[position], index, WorkerPool::Shared())) {
      snapshot.segments.push_back(std::move(segment));
    }
  }
}

// Removes every print of the changed subjects, and counts those that had any.
size_t RemoveSubjects(std::span<const Catalog::Change> changes, std::span<LiveSegment> segments) {
  std::vector<bool> was_present(changes.size());
  std::vector<size_t> slots;
  for (LiveSegment& segment : segments) {
    slots.clear();
    for (size_t k = 0; k < changes.size(); ++k) {
      for (auto [slot, end] = segment->SlotsOf(changes[k].subject); slot < end; ++slot) {
        if (!segment.IsLive(slot)) continue;
        slots.push_back(slot);
        was_present[k] = true;
      }
    }
    segment.Remove(slots);
  }
  return std::count(was_present.begin(), was_present.end(), true);
}

// Removes from `merged` the subjects that have left a source since it was `before`. A change
// removes all of a subject's prints, and puts the new ones in segments that no running merge reads.
void CarryOverRemovals(const LiveSegment& before, const LiveSegment* now,
                       std::span<LiveSegment> merged) {
  if (now != nullptr && now->removed_count() == before.removed_count()) return;
  std::vector<Catalog::Change> removals;
  for (size_t slot = 0; slot < before->size(); ++slot) {
    const SubjectKey subject = before->subjects[slot];
    if (before.IsLive(slot) && (now == nullptr || !now->IsLive(slot)) &&
        (removals.empty() || removals.back().subject != subject)) {
      removals.push_back({subject, {}});
    }
  }
  RemoveSubjects(removals, merged);
}

}  // namespace

absl::StatusOr<Catalog::Loader> Catalog::Loader::Create(Options options) {
  WHORL_ASSIGN_OR_RETURN(std::unique_ptr<Index> index, Index::Create(options.index));
  return Loader(std::unique_ptr<Catalog>(new Catalog(std::move(index), std::move(options))));
}

void Catalog::Loader::Add(SubjectKey subject, std::span<const Finger> fingers) {
  if (!fingers.empty()) ++subjects_;
  for (const Finger& finger : fingers) {
    prints_.Append(finger.print.view());
    labels_.push_back({subject, finger.position});
  }
}

std::unique_ptr<Catalog> Catalog::Loader::Finish() && {
  const PrintList stored = std::move(prints_);
  const BigVector<Label> labels = std::move(labels_);
  PrintsByPosition prints;
  for (size_t k = 0; k < labels.size(); ++k) {
    prints[labels[k].position].push_back({labels[k].subject, stored[k]});
  }
  std::ranges::for_each(prints, SortBySubject);

  Catalog& catalog = *catalog_;
  absl::MutexLock upkeep(&catalog.upkeep_mutex_);
  Snapshot snapshot{catalog.saved_.Restore(prints), subjects_};
  AddSegments(prints, *catalog.index_, snapshot);
  absl::MutexLock write(&catalog.write_mutex_);
  catalog.Publish(std::move(snapshot));
  return std::move(catalog_);
}

absl::StatusOr<std::unique_ptr<Catalog>> Catalog::Create(Options options) {
  WHORL_ASSIGN_OR_RETURN(Loader loader, Loader::Create(std::move(options)));
  return std::move(loader).Finish();
}

Catalog::Catalog(std::unique_ptr<Index> index, Options options)
    : index_(std::move(index)),
      saved_(options.tables, index_->Signature(), std::move(options.on_table_error)),
      upkeep_([this] { KeepUp(); }) {}

Catalog::~Catalog() {
  absl::MutexLock lock(&mutex_);
  stopping_ = true;
}

void Catalog::Apply(std::span<const Change> changes) {
  absl::MutexLock write(&write_mutex_);
  const std::shared_ptr<const Snapshot> current = snapshot();
  Snapshot next = *current;
  next.subjects -= RemoveSubjects(changes, next.segments);

  PrintsByPosition prints;
  for (const Change& change : changes) {
    if (!change.fingers.empty()) ++next.subjects;
    for (const Finger& finger : change.fingers) {
      prints[finger.position].push_back({change.subject, finger.print.view()});
    }
  }
  // Segments too small to have a table are simply made again, with the new prints.
  std::erase_if(next.segments, [&](const LiveSegment& segment) {
    std::vector<OwnedPrint>& added = prints[segment->position];
    if (segment->table || (added.empty() && segment.removed_count() == 0)) return false;
    AppendLivePrints(segment, added);
    return true;
  });
  const size_t old_segments = next.segments.size();
  AddSegments(prints, *index_, next);
  const auto has_table = [](const LiveSegment& segment) {
    return static_cast<bool>(segment->table);
  };
  if (std::ranges::any_of(std::span(next.segments).subspan(old_segments), has_table)) {
    absl::MutexLock lock(&mutex_);
    leisure_from_ = absl::Now() + kLeisureAfter;
  }
  Publish(std::move(next));
}

absl::StatusOr<SearchResult> Catalog::Search(std::span<const Finger> probe,
                                             const SearchOptions& options) const {
  return SearchSnapshot(*snapshot(), *index_, probe, options);
}

absl::Status Catalog::Purge() {
  absl::MutexLock upkeep(&upkeep_mutex_);
  for (LiveSegment& segment : std::vector(snapshot()->segments)) {
    if (segment.removed_count() == 0) continue;
    const LiveSegment source = std::move(segment);  // Frees each one as soon as it is replaced.
    Merge({&source, 1});
  }
  return saved_.EraseOthers(snapshot()->segments);
}

void Catalog::Settle() {
  while (Tidy() || TidyAtLeisure()) {
  }
}

Catalog::Stats Catalog::stats() const {
  const std::shared_ptr<const Snapshot> current = snapshot();
  Stats stats{.subjects = current->subjects, .segments = current->segments.size()};
  for (const LiveSegment& segment : current->segments) {
    stats.fingers += segment.live_count();
    stats.memory_bytes += segment->memory_bytes();
  }
  return stats;
}

std::shared_ptr<const Snapshot> Catalog::snapshot() const {
  absl::MutexLock lock(&mutex_);
  return snapshot_;
}

void Catalog::Publish(Snapshot next) {
  std::erase_if(next.segments,
                [](const LiveSegment& segment) { return segment.live_count() == 0; });
  // Declared before the lock, so that the old snapshot is freed after it.
  auto swapped = std::make_shared<const Snapshot>(std::move(next));
  absl::MutexLock lock(&mutex_);
  snapshot_.swap(swapped);
  changed_ = true;
}

void Catalog::KeepUp() {
  WorkerPool::MoveThreadToBackground();
  bool busy = false;
  const auto has_work = [&] {
    mutex_.AssertReaderHeld();
    return busy || changed_ || stopping_;
  };
  bool is_at_leisure = true;
  while (true) {
    {
      absl::MutexLock lock(&mutex_);
      mutex_.AwaitWithDeadline(absl::Condition(&has_work),
                               is_at_leisure ? absl::InfiniteFuture() : leisure_from_);
      if (stopping_) return;
      changed_ = false;
      is_at_leisure = absl::Now() >= leisure_from_;
    }
    busy = Tidy() || (is_at_leisure && TidyAtLeisure());
  }
}

bool Catalog::TidyAtLeisure() {
  absl::MutexLock upkeep(&upkeep_mutex_);
  const std::vector<LiveSegment> sources = ChooseLeisurelyMerge(snapshot()->segments);
  if (!sources.empty()) Merge(sources);
  return !sources.empty();
}

bool Catalog::Tidy() {
  absl::MutexLock upkeep(&upkeep_mutex_);
  if (const std::vector<LiveSegment> sources = ChooseMerge(snapshot()->segments);
      !sources.empty()) {
    Merge(sources);
    return true;
  }
  const std::shared_ptr<const Snapshot> current = snapshot();
  // A failure was reported, and is tried again after the next change.
  saved_.EraseOthers(current->segments).IgnoreError();
  return saved_.SaveOne(current->segments);
}

void Catalog::Merge(std::span<const LiveSegment> sources) {
  std::vector<OwnedPrint> prints;
  for (const LiveSegment& source : sources) AppendLivePrints(source, prints);
  SortBySubject(prints);
  std::vector<LiveSegment> merged =
      BuildSegments(sources[0]->position, prints, *index_, WorkerPool::Shared());

  absl::MutexLock write(&write_mutex_);
  Snapshot next = *snapshot();
  for (const LiveSegment& source : sources) {
    const auto now = std::ranges::find(next.segments, source.shared(), &LiveSegment::shared);
    const bool is_gone = now == next.segments.end();
    CarryOverRemovals(source, is_gone ? nullptr : &*now, merged);
    if (!is_gone) next.segments.erase(now);
  }
  next.segments.append_range(merged);
  Publish(std::move(next));
}

}  // namespace whorl
