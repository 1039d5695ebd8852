#include "server/daemon/gauges.h"

#include <unistd.h>

#include <fstream>

namespace whorl {
namespace {

size_t ResidentBytes() {
  size_t mapped_pages = 0;
  size_t resident_pages = 0;
  std::ifstream("/proc/self/statm") >> mapped_pages >> resident_pages;
  return resident_pages * sysconf(_SC_PAGESIZE);
}

}  // namespace

std::vector<Metrics::Gauge> ReadGauges(Registry* registry, const Scheduler& scheduler) {
  std::vector<Metrics::Gauge> gauges;
  const auto add = [&gauges](const char* name, const char* help, auto value) {
    gauges.push_back({name, help, static_cast<double>(value)});
  };
  add("whorl_ready", "Whether the gallery is loaded", registry != nullptr);
  add("process_resident_memory_bytes", "Resident memory", ResidentBytes());
  for (size_t lane = 0; lane < kLaneNames.size(); ++lane) {
    add("whorl_calls_waiting", "Calls in the queue", scheduler[static_cast<Lane>(lane)].waiting());
    gauges.back().lane = kLaneNames[lane];
  }
  if (registry == nullptr) return gauges;

  const Gallery::Stats stats = registry->stats();
  add("whorl_subjects", "Enrolled subjects", stats.subjects);
  add("whorl_prints", "Enrolled impressions with minutiae", stats.prints);
  add("whorl_sweeps", "Enrolled sweeps", stats.sweeps);
  add("whorl_stale_subjects", "Subjects that await re-extraction", registry->stale_subjects());
  add("whorl_index_memory_bytes", "Held by the prints, sweeps and their index", stats.memory_bytes);

  Store& store = registry->store();
  add("whorl_storage_writable", "0 from a fault of the disk until it is gone",
      store.database().writable());
  add("whorl_disk_free_bytes", "Free space on the data directory's disk", store.FreeDiskBytes());
  if (const auto oldest = Store::Reader(store).OldestErasure(); oldest.ok()) {
    add("whorl_oldest_unpurged_timestamp_seconds", "The first deletion that awaits a purge, or 0",
        absl::ToUnixSeconds(oldest->value_or(absl::UnixEpoch())));
  }
  const Database::Usage usage = store.database().usage();
  add("whorl_rocksdb_sst_bytes", "RocksDB's table files", usage.sst_bytes);
  add("whorl_rocksdb_memtable_bytes", "RocksDB's memtables", usage.memtable_bytes);
  add("whorl_rocksdb_block_cache_bytes", "RocksDB's block cache", usage.block_cache_bytes);
  add("whorl_rocksdb_pending_compaction_bytes", "What RocksDB has left to compact",
      usage.pending_compaction_bytes);
  return gauges;
}

}  // namespace whorl
