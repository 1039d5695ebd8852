#include "server/gallery/sample_reader.h"

#include <algorithm>
#include <climits>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/formats/minutia_list.h"
#include "core/formats/sample_file.h"

namespace whorl {
namespace {

absl::StatusOr<Position> ReadPosition(v1::FingerPosition position) {
  if (v1::FingerPosition_IsValid(position)) return static_cast<Position>(position);
  return absl::InvalidArgumentError(absl::StrCat("there is no finger position ", position));
}

// Too large a number stays too large.
int AsInt(uint32_t number) { return static_cast<int>(std::min<uint32_t>(number, INT_MAX)); }

absl::StatusOr<Print> ReadList(const v1::MinutiaList& list) {
  std::vector<ListedMinutia> listed;
  listed.reserve(list.minutiae_size());
  for (const v1::Minutia& minutia : list.minutiae()) {
    if (!v1::MinutiaType_IsValid(minutia.type())) {
      return absl::InvalidArgumentError(absl::StrCat("there is no minutia type ", minutia.type()));
    }
    listed.push_back({minutia.x(), minutia.y(), minutia.angle_degrees(),
                      static_cast<MinutiaType>(minutia.type())});
  }
  const auto dpi = static_cast<float>(list.dpi() == 0 ? kCoreDpi : list.dpi());
  return ReadMinutiaList(listed, {dpi, dpi});
}

absl::StatusOr<Sweep> ReadSweep(const v1::Sweep& sweep) {
  const Sensor sensor{AsInt(sweep.width()), AsInt(sweep.stripe_height()),
                      sweep.dpi() == 0 ? kCoreDpi : AsInt(sweep.dpi())};
  return Sweep::Create(sensor, std::string_view(sweep.pixels()));
}

absl::StatusOr<std::vector<Finger>> ReadPrints(const v1::Sample& sample) {
  WHORL_ASSIGN_OR_RETURN(const Position position, ReadPosition(sample.position()));
  if (sample.has_file()) return ReadSampleFile(sample.file(), position);
  if (!sample.has_minutiae()) return absl::InvalidArgumentError("it is empty");
  WHORL_ASSIGN_OR_RETURN(Print print, ReadList(sample.minutiae()));
  return std::vector<Finger>{{position, std::move(print)}};
}

absl::Status CheckCount(size_t fingers, size_t limit) {
  if (fingers == 0) return absl::InvalidArgumentError("there are no samples");
  if (fingers <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the samples hold more than ", limit, " fingers, which is the limit"));
}

absl::Status InSample(int index, const absl::Status& status) {
  return {status.code(), absl::StrCat("sample ", index + 1, ": ", status.message())};
}

}  // namespace

absl::StatusOr<std::vector<PreparedSample>> SampleReader::Prepare(const Samples& samples) const {
  WHORL_RETURN_IF_ERROR(CheckCount(samples.size(), kMaxSubjectFingers));
  std::vector<PreparedSample> prepared;
  size_t fingers = 0;
  for (int i = 0; i < samples.size(); ++i) {
    absl::StatusOr<PreparedSample> sample = Prepare(samples[i]);
    if (!sample.ok()) return InSample(i, sample.status());
    if (std::ranges::count(prepared, sample->record, &PreparedSample::record) > 0) continue;
    WHORL_RETURN_IF_ERROR(CheckCount(fingers += sample->fingers.size(), kMaxSubjectFingers));
    prepared.push_back(*std::move(sample));
  }
  return prepared;
}

absl::StatusOr<PreparedSample> SampleReader::Prepare(const v1::Sample& sample) const {
  PreparedSample prepared;
  if (sample.has_sweep()) {
    WHORL_ASSIGN_OR_RETURN(const Position position, ReadPosition(sample.position()));
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, ReadSweep(sample.sweep()));
    WHORL_ASSIGN_OR_RETURN(prepared.sweep, sweep_matcher_.Prepare(sweep));
    prepared.fingers.push_back({0, position, std::nullopt, uint32_t(sweep.stripe_count())});
  } else {
    WHORL_ASSIGN_OR_RETURN(std::vector<Finger> prints, ReadPrints(sample));
    for (Finger& finger : prints) {
      prepared.fingers.push_back({0, finger.position, std::move(finger.print)});
    }
  }
  prepared.bytes = sample.SerializeAsString();
  prepared.record = {DigestOf({prepared.bytes}), static_cast<uint32_t>(prepared.bytes.size())};
  return prepared;
}

absl::StatusOr<Probe> SampleReader::ReadProbe(const Samples& samples,
                                              std::optional<float> max_rotation_degrees) const {
  WHORL_RETURN_IF_ERROR(CheckCount(samples.size(), kMaxProbeFingers));
  Probe probe;
  for (int i = 0; i < samples.size(); ++i) {
    const v1::Sample& sample = samples[i];
    if (sample.has_sweep() != samples[0].has_sweep()) {
      return absl::InvalidArgumentError("the samples must be all prints or all sweeps");
    }
    if (sample.has_sweep()) {
      auto sweep = ReadProbe(sample.sweep(), sample.position(), max_rotation_degrees);
      if (!sweep.ok()) return InSample(i, sweep.status());
      probe.sweeps.push_back(*std::move(sweep));
    } else {
      auto prints = ReadPrints(sample);
      if (!prints.ok()) return InSample(i, prints.status());
      std::ranges::move(*prints, std::back_inserter(probe.prints));
      WHORL_RETURN_IF_ERROR(CheckCount(probe.prints.size(), kMaxProbeFingers));
    }
  }
  return probe;
}

absl::StatusOr<ProbeSweep> SampleReader::ReadProbe(
    const v1::Sweep& sweep, v1::FingerPosition position,
    std::optional<float> max_rotation_degrees) const {
  const float rotation = max_rotation_degrees.value_or(kMaxSweepRotationDegrees);
  if (rotation > kMaxSweepRotationDegrees) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_rotation_degrees is at most ", kMaxSweepRotationDegrees, " for a sweep"));
  }
  ProbeSweep probe;
  WHORL_ASSIGN_OR_RETURN(probe.position, ReadPosition(position));
  WHORL_ASSIGN_OR_RETURN(const Sweep stripes, ReadSweep(sweep));
  WHORL_ASSIGN_OR_RETURN(probe.probe, sweep_matcher_.Probe(stripes, rotation));
  return probe;
}

absl::StatusOr<v1::Sample> ParseStoredSample(const std::string& bytes) {
  v1::Sample sample;
  if (sample.ParseFromString(bytes)) return sample;
  return absl::DataLossError("stored data is damaged: a sample is malformed");
}

}  // namespace whorl
