#include "server/daemon/gauges.h"

#include <unistd.h>

#include <fstream>
#include <utility>

#include "server/cluster/router.h"

namespace whorl {
namespace {

size_t ResidentBytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

class Gauges {
 public:
  Gauges(bool is_ready, const Scheduler& scheduler) {
    Add("whorl_ready", "Whether the gallery is loaded", is_ready);
    Add("process_resident_memory_bytes", "Resident memory", ResidentBytes());
    for (size_t lane = 0; lane < kLaneNames.size(); ++lane) {
      Add("whorl_calls_waiting", "Calls in the queue",
          scheduler[static_cast<Lane>(lane)].waiting());
      all_.back().lane = kLaneNames[lane];
    }
  }

  void Add(const char* name, const char* help, auto value) {
    all_.push_back({name, help, static_cast<double>(value)});
  }

  std::vector<Metrics::Gauge> Finish() && { return std::move(all_); }

 private:
  std::vector<Metrics::Gauge> all_;
};

void AddCounts(const Registry& registry, Gauges& gauges) {
  const GalleryCounts counts = registry.counts();
  gauges.Add("whorl_subjects", "Enrolled subjects", counts.subjects);
  gauges.Add("whorl_prints", "Enrolled impressions with minutiae", counts.prints);
  gauges.Add("whorl_sweeps", "Enrolled sweeps", counts.sweeps);
  gauges.Add("whorl_stale_subjects", "Subjects that await re-extraction",
             registry.stale_subjects());
}

void AddMemoryAndDisk(LocalRegistry& registry, Gauges& gauges) {
  size_t memory_bytes = 0;
  for (const auto& [gallery, bytes] : registry.DescribeIndex().memory_bytes) memory_bytes += bytes;
  gauges.Add("whorl_index_memory_bytes", "Held by the prints, sweeps and their index",
             memory_bytes);

  Store& store = registry.store();
  gauges.Add("whorl_storage_writable", "0 from a fault of the disk until it is gone",
             store.database().writable());
  gauges.Add("whorl_disk_free_bytes", "Free space on the data directory's disk",
             store.FreeDiskBytes());
  if (const auto oldest = Store::Reader(store).OldestErasure(); oldest.ok()) {
    gauges.Add("whorl_oldest_unpurged_timestamp_seconds",
               "The first deletion that awaits a purge, or 0",
               absl::ToUnixSeconds(oldest->value_or(absl::UnixEpoch())));
  }
  const Database::Usage usage = store.database().usage();
  gauges.Add("whorl_rocksdb_sst_bytes", "RocksDB's table files", usage.sst_bytes);
  gauges.Add("whorl_rocksdb_memtable_bytes", "RocksDB's memtables", usage.memtable_bytes);
  gauges.Add("whorl_rocksdb_block_cache_bytes", "RocksDB's block cache", usage.block_cache_bytes);
  gauges.Add("whorl_rocksdb_pending_compaction_bytes", "What RocksDB has left to compact",
             usage.pending_compaction_bytes);
}

void AddLog(bool is_reachable, int64_t position, Gauges& gauges) {
  gauges.Add("whorl_database_reachable", "Whether the cluster's log can be read", is_reachable);
  gauges.Add("whorl_log_position", "The newest commit that is known, or on a node searchable",
             position);
}

}  // namespace

std::vector<Metrics::Gauge> ReadGauges(Registry* registry, const Scheduler& scheduler) {
  Gauges gauges(registry != nullptr, scheduler);
  if (auto* const router = dynamic_cast<Router*>(registry)) {
    const bool is_reachable = router->CatchUp().ok();
    AddLog(is_reachable, router->head()->mark.position, gauges);
  }
  if (registry != nullptr) AddCounts(*registry, gauges);
  if (auto* const local = dynamic_cast<LocalRegistry*>(registry)) AddMemoryAndDisk(*local, gauges);
  return std::move(gauges).Finish();
}

std::vector<Metrics::Gauge> ReadGauges(LocalRegistry* registry, const Follower* follower,
                                       const Scheduler& scheduler) {
  const Follower::State state = follower != nullptr ? follower->state() : Follower::State();
  Gauges gauges(state.is_ready, scheduler);
  if (follower == nullptr) return std::move(gauges).Finish();
  AddLog(state.fault.ok(), state.position, gauges);
  gauges.Add("whorl_caught_up_timestamp_seconds", "When the node last had every commit, or 0",
             absl::ToUnixSeconds(state.caught_up_at));
  AddCounts(*registry, gauges);
  AddMemoryAndDisk(*registry, gauges);
  return std::move(gauges).Finish();
}

}  // namespace whorl
