#ifndef WHORL_CLIENTS_CLI_SAMPLES_H_
#define WHORL_CLIENTS_CLI_SAMPLES_H_

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "absl/status/statusor.h"
#include "clients/cli/command.h"
#include "clients/input/positions.h"
#include "core/sweep/sweep.h"
#include "whorl/v1/sample.pb.h"

namespace whorl::cli {

using Samples = google::protobuf::RepeatedPtrField<v1::Sample>;
using Fingers = google::protobuf::RepeatedPtrField<v1::Finger>;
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
  // INVALID_ARGUMENT if a position is misspelt.
  absl::Status CheckFlags() const;

  // One sample for each path. A folder is a sweep's frames, and an image with a stripe height is
  // its stacked stripes; .csv, .tsv and .txt are lists of minutiae; .raw, .gray and .grey are bare
  // pixels. Any other file goes to the server as it is. Errors start with the path. Thread-safe.
  absl::StatusOr<Samples> Read(const std::vector<std::string>& paths) const;

  // The same for one path, with a position and a resolution that go before the flags' if they are
  // set.
  absl::StatusOr<v1::Sample> Read(const std::string& path, v1::FingerPosition position,
                                  int dpi) const;

  // Whether the flags give each file its own position, so that their order counts.
  bool is_ordered() const { return positions_.find(',') != std::string::npos; }

 private:
  absl::Status ReadContent(const std::string& path, v1::Sample& sample) const;
  absl::Status SetPixels(std::string pixels, v1::Sample& sample) const;

  std::string positions_;
  std::string xyt_convention_;
  int dpi_ = 0;
  int raw_width_ = 0;
  int stripe_height_ = 0;
};

v1::Sweep ToMessage(const Sweep& sweep);

// The index of the sample that the server's `message` is about, and what it says of it.
std::pair<std::optional<size_t>, std::string> SplitSampleNumber(const std::string& message);

// The server's `error` about a request with the samples of `paths`, with the path in place of the
// number of the sample at fault.
absl::Status NameFiles(const absl::Status& error, const std::vector<std::string>& paths);

// Shows the server's `notices` about such a request on standard error, and returns them as shown.
std::vector<std::string> ShowNotices(const Notices& notices, const std::vector<std::string>& paths);

// Such as "right-index, 43 minutiae, quality 80, 500 dpi".
std::string DescribeFinger(const v1::Finger& finger);

// Shows on standard error what was read from each of `paths`, so that an operator can tell when to
// capture again.
void ShowFingers(const Fingers& fingers, const std::vector<std::string>& paths);

}  // namespace whorl::cli

#endif  // WHORL_CLIENTS_CLI_SAMPLES_H_
