#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"

namespace whorl::handlers {
namespace {

constexpr int kUsualPageSize = 100;
// Under the 4 MiB that a gRPC client accepts unless it is told otherwise.
constexpr size_t kPageBytes = 3 << 20;

absl::Status SetSubject(const Registry& registry, const GalleryRecord& gallery,
                        const StoredSubject& subject, v1::Subject& out) {
  WHORL_RETURN_IF_ERROR(Describe(registry, gallery, subject.record, out));
  for (const std::string& sample : subject.samples) {
    WHORL_ASSIGN_OR_RETURN(*out.add_samples(), ParseStoredSample(sample));
  }
  return absl::OkStatus();
}

absl::Status ListPage(const Registry& registry, const auto& request, int usual_size,
                      WithSamples samples, auto& response) {
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery, registry.Find(request.gallery()));
  WHORL_ASSIGN_OR_RETURN(const int count,
                         ReadCount("page_size", request.page_size(), usual_size, kMaxPageSize));
  WHORL_ASSIGN_OR_RETURN(const uint64_t first_serial, ReadPageToken(request.page_token()));
  PageRequest wanted = PageRequest::Of(gallery.number, first_serial, count, samples);
  wanted.max_bytes = kPageBytes;
  WHORL_ASSIGN_OR_RETURN(const Page page, registry.ReadPage(wanted));
  for (const StoredSubject& subject : page.subjects) {
    WHORL_RETURN_IF_ERROR(SetSubject(registry, gallery, subject, *response.add_subjects()));
  }
  if (page.next) response.set_next_page_token(absl::StrCat(SerialOf(*page.next)));
  return absl::OkStatus();
}

}  // namespace

absl::Status GetSubject(const Context& context, const v1::GetSubjectRequest& request,
                        v1::GetSubjectResponse& response) {
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const GalleryRecord gallery, context.registry.Find(request.gallery()));
  WHORL_ASSIGN_OR_RETURN(const StoredSubject subject,
                         context.registry.ReadSubject(
                             gallery.number, request.subject_id(),
                             request.include_samples() ? WithSamples::kAll : WithSamples::kNone));
  return SetSubject(context.registry, gallery, subject, *response.mutable_subject());
}

absl::Status ListSubjects(const Context& context, const v1::ListSubjectsRequest& request,
                          v1::ListSubjectsResponse& response) {
  return ListPage(context.registry, request, kUsualPageSize, WithSamples::kNone, response);
}

absl::Status ExportSubjects(const Context& context, const v1::ExportSubjectsRequest& request,
                            v1::ExportSubjectsResponse& response) {
  return ListPage(context.registry, request, kMaxPageSize, WithSamples::kAll, response);
}

}  // namespace whorl::handlers
