#ifndef WHORL_SERVER_CLUSTER_SHARDS_H_
#define WHORL_SERVER_CLUSTER_SHARDS_H_

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "absl/time/time.h"
#include "server/cluster/node.pb.h"
#include "storage/ledger/log.h"

namespace whorl {

// A router's way to the nodes. gRPC finds each shard's replicas, takes the healthy ones in turn,
// and hangs up on one that stops answering pings. Thread-safe.
class Shards {
 public:
  struct Options {
    // For each shard in order, HOST:PORT of a name that resolves to its replicas, or a list of
    // IP:PORT with commas.
    std::vector<std::string> addresses;
    // Files, which are followed as they change. None is no TLS.
    std::string ca_file;
    std::string certificate_file;
    std::string key_file;
    // For one replica to answer a search at the usual effort.
    absl::Duration attempt_timeout = absl::Seconds(10);
  };

  // INVALID_ARGUMENT for a malformed address, or too many.
  static absl::StatusOr<std::unique_ptr<Shards>> Connect(const Options& options);
  ~Shards();

  Buckets BucketsOf(int shard) const {
    return Buckets::OfShard(shard, static_cast<int>(shards_.size()));
  }

  // Each of these fills in the buckets of its demand, and gives every shard's answer.

  // Turns to another replica when one fails. If `needs_all`, one shard's failure is that of all.
  // Errors are UNAVAILABLE, unless the nodes are overloaded or `should_stop` said so.
  std::vector<absl::StatusOr<node::SearchResponse>> Search(
      node::SearchRequest request, bool needs_all, const std::function<bool()>& should_stop) const;
  // Asks once, and does not wait long.
  std::vector<absl::StatusOr<node::DescribeResponse>> Describe(node::DescribeRequest request) const;

 private:
  struct Shard;
  template <typename Request, typename Response>
  class FanOut;

  explicit Shards(absl::Duration attempt_timeout);

  const absl::Duration attempt_timeout_;
  std::vector<std::unique_ptr<Shard>> shards_;
};

}  // namespace whorl

#endif  // WHORL_SERVER_CLUSTER_SHARDS_H_
