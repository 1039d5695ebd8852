// The way of a write through a registry.

#include <algorithm>
#include <array>
#include <iterator>
#include <utility>

#include "core/base/status_macros.h"
#include "server/gallery/groundwork.h"
#include "server/gallery/registry.h"

namespace whorl {

namespace {

constexpr size_t kBulkWrites = 16;

}  // namespace

// One call's place in the queue of writers.
struct Registry::Ticket {
  std::span<Write> writes;
  std::vector<WriteResult> results = {};
  bool done = false;  // Guarded by the queue's mutex.
};

std::vector<WriteResult> Registry::Commit(std::vector<Write> writes,
                                          const std::function<bool()>& should_stop) {
  for (Write& write : writes) {
    if (write.subject_id.empty()) write.subject_id = GeneratedId(store_id_, write);
  }
  if (writes.size() >= kBulkWrites) PaceBulkWrites();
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
  const bool is_checked = write.check != Write::Check::kNone && !write.dry_run;
  while (!should_stop()) {
    absl::StatusOr<WriteResult> result =
        is_checked ? AttemptChecked(write, should_stop) : Attempt(write, should_stop);
    if (!result.ok()) return {result.status()};
    if (result->subject.status() != SubjectChanged()) return *std::move(result);
  }
  return {absl::CancelledError("the caller has gone")};
}

absl::StatusOr<WriteResult> Registry::Attempt(Write& write,
                                              const std::function<bool()>& should_stop) {
  WHORL_RETURN_IF_ERROR(CatchUp());
  WHORL_ASSIGN_OR_RETURN(write.groundwork, DoGroundwork(*this, write, should_stop));
  if (!write.dry_run) return std::move(CommitTogether({&write, 1}).front());
  WHORL_ASSIGN_OR_RETURN(std::vector<WriteResult> results, CommitGroup(std::array{&write}));
  return std::move(results.front());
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
  Lead(group);
  const absl::MutexLock lock(&queue_mutex_);
  for (Ticket* member : group) member->done = true;
  has_leader_ = false;
  return std::move(ticket.results);
}

void Registry::Lead(std::span<Ticket* const> tickets) {
  std::vector<Write*> writes;
  for (Ticket* ticket : tickets) {
    for (Write& write : ticket->writes) writes.push_back(&write);
  }
  absl::StatusOr<std::vector<WriteResult>> results = CommitGroup(writes);
  size_t next = 0;
  for (Ticket* ticket : tickets) {
    for (size_t i = 0; i < ticket->writes.size(); ++i) {
      // Even a refusal may have rested on an earlier write of the group.
      ticket->results.push_back(results.ok() ? std::move((*results)[next++])
                                             : WriteResult{results.status()});
    }
  }
}

}  // namespace whorl
