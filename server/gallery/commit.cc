// The way of a write through the registry.

#include <algorithm>
#include <iterator>
#include <optional>
#include <utility>

#include "absl/time/clock.h"
#include "server/gallery/groundwork.h"
#include "server/gallery/registry.h"

namespace whorl {

// One call's place in the queue of writers.
struct Registry::Ticket {
  std::span<Write> writes;
  std::vector<WriteResult> results = {};
  bool done = false;  // Guarded by the queue's mutex.
};

std::vector<WriteResult> Registry::Commit(std::vector<Write> writes,
                                          const std::function<bool()>& should_stop) {
  for (Write& write : writes) {
    if (write.subject_id.empty()) write.subject_id = GeneratedId(store_->gallery_id(), write);
  }
  std::vector<WriteResult> results;
  results.reserve(writes.size());
  for (auto next = writes.begin(); next != writes.end();) {
    const auto alone = std::find_if(next, writes.end(), [](const Write& write) {
      return write.dry_run || write.check != Write::Check::kNone || write.removes_fingers();
    });
    if (alone == next) {
      results.push_back(CommitAlone(*next++, should_stop));
    } else {
      std::ranges::move(CommitTogether({next, alone}), std::back_inserter(results));
      next = alone;
    }
  }
  return results;
}

// The groundwork may take as long as a search, so it is done while other writes go on, and again if
// one of them changes this subject's samples.
WriteResult Registry::CommitAlone(Write& write, const std::function<bool()>& should_stop) {
  std::optional<absl::MutexLock> one_check_at_a_time;
  if (write.check != Write::Check::kNone && !write.dry_run) {
    one_check_at_a_time.emplace(&write.gallery->check_mutex_);
  }
  while (!should_stop()) {
    absl::StatusOr<Groundwork> groundwork = DoGroundwork(*this, write, should_stop);
    if (!groundwork.ok()) return {groundwork.status()};
    write.groundwork = *std::move(groundwork);
    WriteResult result = write.dry_run ? WriteGroup(*store_, absl::Now()).Decide(write)
                                       : std::move(CommitTogether({&write, 1}).front());
    if (result.subject.status() != SubjectChanged()) return result;
  }
  return {absl::CancelledError("the caller has gone")};
}

// The first writer to find no leader commits for all who wait.
std::vector<WriteResult> Registry::CommitTogether(std::span<Write> writes) {
  Ticket ticket{writes};
  const auto done_or_leading = [&] {
    queue_mutex_.AssertReaderHeld();
    return ticket.done || !has_leader_;
  };
  std::vector<Ticket*> group;
  {
    const absl::MutexLock lock(&queue_mutex_);
    queue_.push_back(&ticket);
    queue_mutex_.Await(absl::Condition(&done_or_leading));
    if (ticket.done) return std::move(ticket.results);
    has_leader_ = true;
    group.swap(queue_);
  }
  CommitGroup(group);
  const absl::MutexLock lock(&queue_mutex_);
  for (Ticket* member : group) member->done = true;
  has_leader_ = false;
  return std::move(ticket.results);
}

void Registry::CommitGroup(std::span<Ticket* const> tickets) {
  const absl::MutexLock lock(&group_mutex_);
  WritePlan plan = [&] {
    WriteGroup group(*store_, absl::Now());
    for (Ticket* ticket : tickets) {
      for (Write& write : ticket->writes) {
        ticket->results.push_back(Numbered(write.gallery->number())
                                      ? group.Decide(write)
                                      : WriteResult{NoSuchGallery(write.gallery->name())});
      }
    }
    return std::move(group).Finish();
  }();
  if (plan.transaction.empty()) return;
  if (const absl::Status status = store_->Commit(plan.transaction); !status.ok()) {
    // Even a refusal may have rested on an earlier write of the group.
    for (Ticket* ticket : tickets) std::ranges::fill(ticket->results, WriteResult{status});
    return;
  }
  Publish(std::move(plan.changes));
}

// Keys ascend, so an id that was deleted and enrolled again is erased before it is inserted.
// NOLINTNEXTLINE(performance-unnecessary-value-param): it misses the move from a binding.
void Registry::Publish(std::map<SubjectKey, SubjectChange> changes) {
  for (auto next = changes.begin(); next != changes.end();) {
    const std::shared_ptr<Gallery> gallery = Numbered(GalleryOf(next->first));
    std::vector<Catalog::Change> prints;
    std::vector<SweepCatalog::Change> sweeps;
    for (; next != changes.end() && GalleryOf(next->first) == gallery->number(); ++next) {
      auto& [key, change] = *next;
      if (change.record) {
        gallery->ids_.Insert(key, change.record->id);
      } else {
        gallery->ids_.Erase(key);
      }
      prints.push_back({key, change.record ? change.record->Prints() : std::vector<Finger>()});
      if (change.had_sweeps || !change.sweeps.empty()) {
        sweeps.push_back({key, std::move(change.sweeps)});
      }
    }
    gallery->prints_->Apply(prints);
    if (!sweeps.empty()) gallery->sweeps_.Apply(std::move(sweeps));
  }
}

}  // namespace whorl
