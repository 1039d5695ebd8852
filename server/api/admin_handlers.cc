#include "core/base/status_macros.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"

namespace whorl::handlers {
namespace {

// A laxer rate would let a refusal name subjects that are no match.
absl::Status CheckSettings(const v1::GallerySettings& settings) {
  if (!settings.has_false_alarm_rate()) return absl::OkStatus();
  return CheckRange("false_alarm_rate", settings.false_alarm_rate(), kLeastRate,
                    kDefaultFalseAlarmRate);
}

void Apply(const v1::GallerySettings& change, GallerySettings& settings) {
  if (change.has_require_duplicate_check())
    settings.require_duplicate_check = change.require_duplicate_check();
  if (change.has_false_alarm_rate()) settings.false_alarm_rate = change.false_alarm_rate();
}

void SetCounts(const GalleryCounts& counts, auto& out) {
  out.set_subject_count(counts.subjects);
  out.set_print_count(counts.prints);
  out.set_sweep_count(counts.sweeps);
}

void SetGallery(const Context& context, const GalleryRecord& gallery, v1::Gallery& out) {
  out.set_name(gallery.name);
  out.mutable_settings()->set_require_duplicate_check(gallery.settings.require_duplicate_check);
  out.mutable_settings()->set_false_alarm_rate(gallery.settings.false_alarm_rate);
  SetCounts(context.registry.CountsOf(gallery.number), out);
  for (const std::string& role : NamesOf(context.grants.In(gallery.name))) out.add_roles(role);
}

}  // namespace

absl::Status CreateGallery(const Context& context, const v1::CreateGalleryRequest& request,
                           v1::CreateGalleryResponse& response) {
  WHORL_RETURN_IF_ERROR(CheckSettings(request.settings()));
  GallerySettings settings;
  Apply(request.settings(), settings);
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery,
                         context.registry.CreateGallery(request.gallery(), settings));
  SetGallery(context, gallery, *response.mutable_gallery());
  return absl::OkStatus();
}

absl::Status UpdateGallery(const Context& context, const v1::UpdateGalleryRequest& request,
                           v1::UpdateGalleryResponse& response) {
  WHORL_RETURN_IF_ERROR(CheckSettings(request.settings()));
  const auto change = [&request](GallerySettings& settings) {
    Apply(request.settings(), settings);
  };
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery,
                         context.registry.UpdateGallery(request.gallery(), change));
  SetGallery(context, gallery, *response.mutable_gallery());
  return absl::OkStatus();
}

absl::Status DeleteGallery(const Context& context, const v1::DeleteGalleryRequest& request,
                           v1::DeleteGalleryResponse& response) {
  const absl::Status status = context.registry.DeleteGallery(request.gallery());
  response.set_existed(status.ok());
  return absl::IsNotFound(status) ? absl::OkStatus() : status;
}

absl::Status ListGalleries(const Context& context, const v1::ListGalleriesRequest& /*request*/,
                           v1::ListGalleriesResponse& response) {
  for (const GalleryRecord& gallery : context.registry.galleries()) {
    if (MaySeeGallery(context.grants.In(gallery.name))) {
      SetGallery(context, gallery, *response.add_galleries());
    } else if (MayKnowOfOtherGalleries(context.grants.Anywhere())) {
      response.set_is_partial(true);
    }
  }
  return absl::OkStatus();
}

absl::Status GetStats(const Context& context, const v1::GetStatsRequest& /*request*/,
                      v1::GetStatsResponse& response) {
  const Registry& registry = context.registry;
  Registry::IndexInfo index = registry.DescribeIndex();
  GalleryCounts counts;
  size_t memory_bytes = 0;
  for (const GalleryRecord& gallery : registry.galleries()) {
    if (!MaySeeGallery(context.grants.In(gallery.name))) continue;
    counts += registry.CountsOf(gallery.number);
    memory_bytes += index.memory_bytes[gallery.number];
  }
  SetCounts(counts, response);
  response.set_index(index.name);
  response.set_sweep_matcher(std::string(registry.samples().sweep_matcher().name()));
  response.set_index_memory_bytes(memory_bytes);
  response.set_stale_subject_count(registry.stale_subjects());
  response.set_version(WHORL_VERSION);
  return absl::OkStatus();
}

absl::Status Backup(const Context& context, const v1::BackupRequest& /*request*/,
                    v1::BackupResponse& response) {
  WHORL_ASSIGN_OR_RETURN(const BackupInfo backup, context.registry.Backup(context.backups));
  context.metrics.SetLastBackup(backup.time);
  response.set_backup_id(backup.id);
  SetTime(backup.time, *response.mutable_create_time());
  response.set_size_bytes(backup.size_bytes);
  return absl::OkStatus();
}

absl::Status Purge(const Context& context, const v1::PurgeRequest& /*request*/,
                   v1::PurgeResponse& response) {
  WHORL_ASSIGN_OR_RETURN(const size_t count, context.registry.Purge(context.should_stop));
  response.set_purged_count(count);
  return absl::OkStatus();
}

}  // namespace whorl::handlers
