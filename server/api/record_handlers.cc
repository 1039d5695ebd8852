#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "server/api/fields.h"
#include "server/api/handlers.h"
#include "server/gallery/subjects.h"

namespace whorl::handlers {
namespace {

constexpr int kUsualPageSize = 100;
// Under the 4 MiB that a gRPC client accepts unless it is told otherwise.
constexpr size_t kPageBytes = 3 << 20;

absl::Status SetSubject(const Gallery& gallery, const StoredSubject& subject, v1::Subject& out) {
  Describe(gallery, subject.record, out);
  for (const std::string& sample : subject.samples) {
    WHORL_ASSIGN_OR_RETURN(*out.add_samples(), ParseStoredSample(sample));
  }
  return absl::OkStatus();
}

absl::Status ListPage(const Registry& registry, const auto& request, int usual_size,
                      WithSamples samples, auto& response) {
  WHORL_ASSIGN_OR_RETURN(const GalleryHandle gallery, registry.Find(request.gallery()));
  PageRequest wanted{.samples = samples, .max_bytes = kPageBytes};
  WHORL_ASSIGN_OR_RETURN(wanted.max_subjects,
                         ReadCount("page_size", request.page_size(), usual_size, kMaxPageSize));
  WHORL_ASSIGN_OR_RETURN(wanted.first_serial, ReadPageToken(request.page_token()));
  WHORL_ASSIGN_OR_RETURN(const Page page, ReadPage(registry.store(), *gallery, wanted));
  for (const StoredSubject& subject : page.subjects) {
    WHORL_RETURN_IF_ERROR(SetSubject(*gallery, subject, *response.add_subjects()));
  }
  if (page.next_serial) response.set_next_page_token(absl::StrCat(*page.next_serial));
  return absl::OkStatus();
}

}  // namespace

absl::Status GetSubject(const Context& context, const v1::GetSubjectRequest& request,
                        v1::GetSubjectResponse& response) {
  WHORL_RETURN_IF_ERROR(CheckSubjectId(request.subject_id()));
  WHORL_ASSIGN_OR_RETURN(const GalleryHandle gallery, context.registry.Find(request.gallery()));
  WHORL_ASSIGN_OR_RETURN(
      const StoredSubject subject,
      ReadSubject(Store::Reader(context.registry.store()), *gallery, request.subject_id(),
                  request.include_samples() ? WithSamples::kAll : WithSamples::kNone));
  return SetSubject(*gallery, subject, *response.mutable_subject());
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
