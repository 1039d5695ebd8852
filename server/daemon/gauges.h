#ifndef WHORL_SERVER_DAEMON_GAUGES_H_
#define WHORL_SERVER_DAEMON_GAUGES_H_

#include <vector>

#include "server/api/metrics.h"
#include "server/api/scheduler.h"
#include "server/cluster/follower.h"
#include "server/gallery/registry.h"

namespace whorl {

// The state of the server now. `registry` is null while it loads.
std::vector<Metrics::Gauge> ReadGauges(Registry* registry, const Scheduler& scheduler);
// The same for a node. `follower` is null until it has begun to follow.
std::vector<Metrics::Gauge> ReadGauges(LocalRegistry* registry, const Follower* follower,
                                       const Scheduler& scheduler);

}  // namespace whorl

#endif  // WHORL_SERVER_DAEMON_GAUGES_H_
