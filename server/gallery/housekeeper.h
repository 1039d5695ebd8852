#ifndef WHORL_SERVER_GALLERY_HOUSEKEEPER_H_
#define WHORL_SERVER_GALLERY_HOUSEKEEPER_H_

#include <functional>
#include <thread>

#include "absl/status/status.h"
#include "absl/synchronization/notification.h"
#include "absl/time/time.h"
#include "server/gallery/registry.h"

namespace whorl {

// Does what a registry needs from time to time, on a thread of its own: it recovers from a fault of
// the disk, purges what was deleted, drops old receipts, and redoes an older extractor's work.
class Housekeeper {
 public:
  struct Options {
    // How long deleted data may stay on the disk. A purge starts when half of this has passed.
    absl::Duration purge_within = absl::Hours(1);
    absl::Duration period = absl::Seconds(1);
    bool reextract = true;
    // A chore that fails is tried again.
    std::function<void(const absl::Status&)> on_error = [](const absl::Status&) {};
  };

  Housekeeper(Registry& registry, Options options);
  ~Housekeeper();

 private:
  void Run();
  absl::Status DoChores();

  Registry& registry_;
  const Options options_;
  absl::Notification stopping_;
  std::jthread thread_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_GALLERY_HOUSEKEEPER_H_
