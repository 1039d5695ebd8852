#ifndef WHORL_SERVER_API_METRICS_H_
#define WHORL_SERVER_API_METRICS_H_

#include <cstdint>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "core/search/search_options.h"

namespace whorl {

// Something that went wrong outside any call.
enum class Fault : uint8_t { kUpkeep, kIndexTable, kAuditLog, kAccessFile, kFollowing };

// The server's Prometheus metrics. No label holds anything that a caller sent. Thread-safe.
class Metrics {
 public:
  // A value that is read at each scrape. Gauges of one name must be adjacent.
  struct Gauge {
    std::string name;
    std::string help;
    double value = 0;
    std::string lane = {};
  };

  Metrics();
  ~Metrics();

  // `method` is Method::index.
  void CountCall(int method, absl::StatusCode code, absl::Duration time);
  void CountSearch(const SearchWork& work);
  // Also logs it.
  void ReportFault(Fault fault, const absl::Status& status);
  void SetLastBackup(absl::Time time);

  // Serves http://`address`/metrics until StopServing, and returns the port.
  absl::StatusOr<int> Serve(const std::string& address,
                            std::function<std::vector<Gauge>()> read_gauges);
  void StopServing();

 private:
  struct Parts;

  std::unique_ptr<Parts> parts_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_API_METRICS_H_
