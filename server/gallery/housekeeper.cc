#include "server/gallery/housekeeper.h"

#include <utility>

#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"

namespace whorl {
namespace {

constexpr int kPeriodsAfterError = 10;

}  // namespace

Housekeeper::Housekeeper(Registry& registry, Options options)
    : registry_(registry), options_(std::move(options)), thread_([this] { Run(); }) {}

Housekeeper::~Housekeeper() { stopping_.Notify(); }

void Housekeeper::Run() {
  WorkerPool::MoveThreadToBackground();
  absl::Duration pause = options_.period;
  while (!stopping_.WaitForNotificationWithTimeout(pause)) {
    const size_t stale_before = registry_.stale_subjects();
    const absl::Status status = DoChores();
    if (!status.ok() && !stopping_.HasBeenNotified()) options_.on_error(status);
    const bool made_headway = registry_.stale_subjects() < stale_before;
    pause = options_.period * (made_headway ? 0 : status.ok() ? 1 : kPeriodsAfterError);
  }
}

absl::Status Housekeeper::DoChores() {
  WHORL_RETURN_IF_ERROR(registry_.Tidy(options_.purge_within / 2));
  return options_.reextract ? registry_.Reextract() : absl::OkStatus();
}

}  // namespace whorl
