#include "core/evaluation/print_set.h"

#include <algorithm>
#include <fstream>
#include <iterator>
#include <system_error>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/base/worker_pool.h"
#include "core/evaluation/impression_files.h"

namespace whorl {
namespace {

constexpr uintmax_t kMaxFileBytes = 64 << 20;

absl::StatusOr<Print> ReadPrint(const std::filesystem::path& path, const SampleOptions& options) {
  std::error_code error;
  const uintmax_t size = std::filesystem::file_size(path, error);
  if (error) return absl::InvalidArgumentError(error.message());
  if (size > kMaxFileBytes) return absl::InvalidArgumentError("the file is larger than 64 MiB");
  std::string bytes(size, '\0');
  if (!std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes))) {
    return absl::InvalidArgumentError("the file cannot be read");
  }
  WHORL_ASSIGN_OR_RETURN(SampleContent content, ReadSample(bytes, options));
  if (content.fingers.size() > 1) {
    return absl::InvalidArgumentError("the file holds several impressions, and its name only one");
  }
  return std::move(content.fingers[0].finger.print);
}

}  // namespace

absl::StatusOr<std::vector<LabelledPrint>> ReadPrintSet(const std::filesystem::path& folder,
                                                        const SampleOptions& options) {
  WHORL_ASSIGN_OR_RETURN(const std::vector<ImpressionFile> files, ListImpressions(folder));
  std::vector<LabelledPrint> prints;
  for (int finger = 0; const ImpressionFile& file : files) {
    if (!prints.empty() && file.finger != files[prints.size() - 1].finger) ++finger;
    prints.push_back({finger, file.impression, absl::UnknownError("")});
  }
  WorkerPool::Shared().ParallelFor(files.size(), [&](size_t k) {
    absl::StatusOr<Print>& print = prints[k].print = ReadPrint(files[k].path, options);
    if (print.ok()) return;
    print = absl::InvalidArgumentError(
        absl::StrCat(files[k].path.string(), ": ", print.status().message()));
  });
  if (std::ranges::none_of(prints, [](const LabelledPrint& one) { return one.print.ok(); })) {
    return prints[0].print.status();
  }
  return prints;
}

}  // namespace whorl
