#include "storage/ledger/log.h"

#include "core/base/status_macros.h"
#include "storage/layout.h"
#include "storage/stored.pb.h"

namespace whorl {

Tally Head::TallyOf(GalleryNumber gallery) const {
  const auto found = tallies.find(gallery);
  return found == tallies.end() ? Tally{BaseKeyOf(gallery) + 1} : found->second;
}

std::string EncodeRegister(const Head& head) {
  stored::Register stored;
  stored.set_galleries(EncodeGalleries(head.galleries));
  for (const GalleryRecord& gallery : head.galleries.galleries) {
    const auto [next_key, counts] = head.TallyOf(gallery.number);
    stored::Tally& out = *stored.add_tallies();
    out.set_next_key(next_key);
    out.set_subjects(counts.subjects);
    out.set_prints(counts.prints);
    out.set_sweeps(counts.sweeps);
  }
  return stored.SerializeAsString();
}

absl::Status DecodeRegister(std::string_view bytes, Head& head) {
  stored::Register stored;
  if (!stored.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    return absl::DataLossError("stored data is damaged: the register is malformed");
  }
  WHORL_ASSIGN_OR_RETURN(head.galleries, DecodeGalleries(stored.galleries()));
  for (const stored::Tally& tally : stored.tallies()) {
    head.tallies[GalleryOf(tally.next_key())] = {
        tally.next_key(), {tally.subjects(), tally.prints(), tally.sweeps()}};
  }
  return absl::OkStatus();
}

std::string EncodeProgress(const Progress& progress) {
  stored::Progress stored;
  stored.set_cluster_id(progress.cluster_id);
  stored.set_first_bucket(progress.buckets.first);
  stored.set_last_bucket(progress.buckets.last);
  stored.set_position(progress.position);
  stored.set_witness_position(progress.witness.position);
  stored.set_witness_token(progress.witness.token);
  if (progress.reload_from) stored.set_reload_from(*progress.reload_from);
  return stored.SerializeAsString();
}

absl::StatusOr<Progress> DecodeProgress(const std::string& bytes) {
  stored::Progress stored;
  if (!stored.ParseFromString(bytes)) {
    return absl::DataLossError("stored data is damaged: the node's progress is malformed");
  }
  return Progress{stored.cluster_id(),
                  {static_cast<int>(stored.first_bucket()), static_cast<int>(stored.last_bucket())},
                  stored.position(),
                  {stored.witness_position(), stored.witness_token()},
                  stored.has_reload_from() ? std::optional(stored.reload_from()) : std::nullopt};
}

}  // namespace whorl
