#include "clients/cli/enrolment_plan.h"

#include <algorithm>
#include <filesystem>

#include "absl/strings/ascii.h"
#include "absl/strings/str_cat.h"
#include "clients/cli/file_list.h"
#include "clients/cli/files.h"
#include "core/image/grey_image.h"

namespace whorl::cli {
namespace {

namespace fs = std::filesystem;

// Whose a file is.
struct Claim {
  ListedFile file;
  std::string id = {};
  // Files with one id are one person only if this is the same too.
  std::string origin = {};
};

// Also drops the shape from the name of a stacked sweep. Digits alone are no extension.
std::string WithoutExtension(const fs::path& name) {
  if (IsImageName(name)) {
    const std::string stem = name.stem();
    const size_t dash = stem.find_last_not_of("0123456789xX");
    const bool has_shape = dash != std::string::npos && (stem[dash] == '-' || stem[dash] == '_') &&
                           stem.find_first_of("xX", dash + 2) < stem.size() - 1;
    return has_shape ? stem.substr(0, dash) : stem;
  }
  const bool has_extension = std::ranges::any_of(name.extension().string(), absl::ascii_isalpha);
  return has_extension ? name.stem() : name;
}

Claim ClaimFor(ListedFile listed, const PlanOptions& options) {
  Claim claim = {std::move(listed)};
  ListedFile& file = claim.file;
  if (options.only_id) {
    claim.id = options.id_prefix + *options.only_id;
    return claim;
  }
  if (options.id_source == IdSource::kContent) return claim;

  const fs::path path = file.path;
  std::error_code ignored;
  const std::string name = options.frames && fs::is_directory(path, ignored)
                               ? FolderName(path)
                               : WithoutExtension(path.filename());
  claim.origin = options.id_source == IdSource::kName ? path : path.parent_path();
  if (options.id_source != IdSource::kFolder) {
    const size_t end = options.id_source == IdSource::kStem ? name.rfind('_') : name.size();
    claim.id = file.below + name.substr(0, end);
  } else if (!file.beside_folders) {
    claim.id =
        file.below.empty() ? FolderName(claim.origin) : file.below.substr(0, file.below.size() - 1);
  }
  if (claim.id.empty()) {
    // The server would make one up, and another on the next run.
    file.problem.Update(
        About(path, absl::InvalidArgumentError("neither name nor folder gives it an id")));
  } else {
    claim.id.insert(0, options.id_prefix);
  }
  return claim;
}

}  // namespace

std::vector<PlannedSubject> PlanEnrolment(const std::vector<std::string>& paths,
                                          const PlanOptions& options) {
  std::vector<Claim> claims;
  for (ListedFile& file : ListFiles(paths, options.frames)) {
    claims.push_back(ClaimFor(std::move(file), options));
  }
  std::ranges::stable_sort(claims, {}, &Claim::id);

  std::vector<PlannedSubject> subjects;
  const Claim* first = nullptr;
  for (const Claim& claim : claims) {
    const bool nobodys = claim.id.empty() && !options.only_id;
    if (first == nullptr || claim.id != first->id || nobodys) {
      first = &claim;
      subjects.push_back({claim.id, {}});
    }
    PlannedSubject& subject = subjects.back();
    subject.paths.push_back(claim.file.path);
    subject.problem.Update(claim.file.problem);
    if (claim.origin != first->origin) {
      subject.problem.Update(absl::InvalidArgumentError(
          absl::StrCat(first->file.path, ": ", claim.file.path,
                       " would get the same id; rename one, or join them with --id")));
    }
  }
  return subjects;
}

}  // namespace whorl::cli
