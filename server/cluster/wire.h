#ifndef WHORL_SERVER_CLUSTER_WIRE_H_
#define WHORL_SERVER_CLUSTER_WIRE_H_

#include <span>

#include "absl/status/statusor.h"
#include "server/cluster/node.pb.h"
#include "server/gallery/findings.h"
#include "server/gallery/sample_reader.h"

// A search and its findings, on their way between a router and a node.

namespace whorl::node {

// The name that every node's certificate must have, whatever its address.
inline constexpr const char* kCertificateName = "whorl-node";

// All but the demand.
SearchRequest RequestFor(std::span<const GalleryNumber> galleries, const Probe& probe,
                         const SearchOptions& options);
// Both are INVALID_ARGUMENT for what RequestFor cannot have written.
absl::StatusOr<Probe> ProbeIn(const SearchRequest& request, const SampleReader& reader);
absl::StatusOr<SearchOptions> OptionsIn(const SearchRequest& request);

SearchResponse ResponseFor(const Findings& findings);
Findings FindingsIn(const SearchResponse& response);

}  // namespace whorl::node

#endif  // WHORL_SERVER_CLUSTER_WIRE_H_
