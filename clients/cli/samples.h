#ifndef WHORL_CLIENTS_CLI_SAMPLES_H_
#define WHORL_CLIENTS_CLI_SAMPLES_H_

#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/cli/command.h"
#include "core/sweep/sweep.h"
#include "whorl/v1/sample.pb.h"

namespace whorl::cli {

using Samples = google::protobuf::RepeatedPtrField<v1::Sample>;
using Notices = google::protobuf::RepeatedPtrField<std::string>;

// Turns the paths that a user names into samples, as the flags that describe them say.
class SampleReader {
 public:
  SampleReader() = default;
  // With these in place of flags.
  SampleReader(std::string xyt_convention, int dpi, int raw_width, int stripe_height)
      : xyt_convention_(std::move(xyt_convention)),
        dpi_(dpi),
        raw_width_(raw_width),
        stripe_height_(stripe_height) {}

  void AddFlags(std::vector<Flag>& flags);

  // One sample for each path. A folder is a sweep's frames, and an image with a stripe height is
  // its stacked stripes; .csv, .tsv and .txt are lists of minutiae; .raw, .gray and .grey are bare
  // pixels. Any other file goes to the server as it is. Errors start with the path. Thread-safe.
  absl::StatusOr<Samples> Read(const std::vector<std::string>& paths) const;

 private:
  absl::Status ReadContent(const std::string& path, v1::Sample& sample) const;
  absl::Status SetPixels(std::string pixels, v1::Sample& sample) const;

  std::string position_;
  std::string xyt_convention_;
  int dpi_ = 0;
  int raw_width_ = 0;
  int stripe_height_ = 0;
};

v1::Sweep ToMessage(const Sweep& sweep);

// The server's `error` about a request with the samples of `paths`, with the path in place of the
// number of the sample at fault.
absl::Status NameFiles(const absl::Status& error, const std::vector<std::string>& paths);

// Shows the server's `notices` about such a request on standard error, and returns them as shown.
std::vector<std::string> ShowNotices(const Notices& notices, const std::vector<std::string>& paths);

// Such as "right-index", for ISO's code.
std::string PositionName(size_t position);

// Such as "right-index, 43 minutiae, quality 80, 500 dpi".
std::string DescribeFinger(const v1::Finger& finger);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_SAMPLES_H_
