#include "server/gallery/sample_reader.h"

#include <algorithm>
#include <climits>
#include <cmath>
#include <utility>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/formats/iso_minutiae.h"
#include "core/formats/minutia_list.h"
#include "core/minutiae/centre.h"
#include "core/sample/sample.h"
#include "core/sample/sweep_sample.h"

namespace whorl {
namespace {

// Too large a number stays too large.
int AsInt(uint32_t number) { return static_cast<int>(std::min<uint32_t>(number, INT_MAX)); }

void SetPrint(Print print, std::span<const RatedMinutia> source, FingerRecord& finger) {
  const std::vector<Minutia> minutiae(source.begin(), source.end());
  finger.centre_x = static_cast<int32_t>(std::lrint(CentreOf(minutiae, &Minutia::x)));
  finger.centre_y = static_cast<int32_t>(std::lrint(CentreOf(minutiae, &Minutia::y)));
  finger.print = std::move(print);
}

absl::StatusOr<std::vector<RatedMinutia>> ReadList(const v1::MinutiaList& list) {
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
  return ConvertMinutiaList(listed, {dpi, dpi});
}

absl::StatusOr<Sweep> ReadSweep(const v1::Sweep& sweep) {
  const Sensor sensor{AsInt(sweep.width()), AsInt(sweep.stripe_height()),
                      sweep.dpi() == 0 ? kCoreDpi : AsInt(sweep.dpi())};
  return Sweep::Create(sensor, std::string_view(sweep.pixels()));
}

absl::StatusOr<XytConvention> ReadConvention(v1::XytConvention convention) {
  if (convention == v1::XYT_CONVENTION_UNSPECIFIED) return XytConvention::kUnnamed;
  if (convention == v1::XYT_CONVENTION_NBIS) return XytConvention::kNbis;
  if (convention == v1::XYT_CONVENTION_M1) return XytConvention::kM1;
  return absl::InvalidArgumentError(absl::StrCat("there is no xyt_convention ", convention));
}

absl::StatusOr<SampleContent> ReadContent(const v1::Sample& sample, bool keep_images) {
  SampleOptions options{.dpi = AsInt(sample.dpi()), .keep_images = keep_images};
  WHORL_ASSIGN_OR_RETURN(options.position, ReadPosition(sample.position()));
  WHORL_ASSIGN_OR_RETURN(options.xyt_convention, ReadConvention(sample.xyt_convention()));
  if (sample.has_file()) return ReadSample(std::string_view(sample.file()), options);
  if (!sample.has_image()) return absl::InvalidArgumentError("it is empty");
  const v1::GreyImage& image = sample.image();
  const std::string& pixels = image.pixels();
  return ReadSample(
      GreyImage{AsInt(image.width()), AsInt(image.height()), 0, {pixels.begin(), pixels.end()}},
      options);
}

bool HoldsImages(const v1::Sample& sample) {
  return sample.has_image() || (sample.has_file() && MayHoldImages(sample.file()));
}

v1::DpiSource ToApi(DpiSource source) {
  if (source == DpiSource::kRequest) return v1::DPI_SOURCE_REQUEST;
  if (source == DpiSource::kFile) return v1::DPI_SOURCE_FILE;
  return source == DpiSource::kRidgeSpacing ? v1::DPI_SOURCE_RIDGE_SPACING : v1::DPI_SOURCE_DEFAULT;
}

// A template has 0, or a code above 100, where it reports none.
std::optional<uint32_t> QualityOf(const SampleFinger& finger) {
  if (finger.quality || finger.stated_quality < 1 || finger.stated_quality > 100)
    return finger.quality;
  return finger.stated_quality;
}

// Gives `finger`, which stands for `sweep`, the print in its reconstructed image.
absl::Status Reconstruct(const v1::Sweep& sweep, FingerRecord& finger) {
  WHORL_ASSIGN_OR_RETURN(const Sweep stripes, ReadSweep(sweep));
  WHORL_ASSIGN_OR_RETURN(SampleContent content, ReadSample(stripes));
  SetPrint(std::move(content.fingers[0].finger.print), content.fingers[0].minutiae, finger);
  return absl::OkStatus();
}

// For a list or a sweep, which has a `dpi` of its own.
absl::StatusOr<FingerRecord> StartRecord(const v1::Sample& sample, uint32_t dpi) {
  if (sample.dpi() != 0 && sample.dpi() != dpi) {
    return absl::InvalidArgumentError("the dpi of a list or a sweep goes in its own message");
  }
  WHORL_ASSIGN_OR_RETURN(const Position position, ReadPosition(sample.position()));
  const v1::DpiSource source = dpi == 0 ? v1::DPI_SOURCE_DEFAULT : v1::DPI_SOURCE_REQUEST;
  return FingerRecord{.position = position,
                      .dpi = dpi == 0 ? kCoreDpi : dpi,
                      .dpi_source = static_cast<uint32_t>(source)};
}

// `sample` holds a valid sweep.
absl::StatusOr<FingerRecord> SweepRecord(const v1::Sample& sample) {
  const v1::Sweep& sweep = sample.sweep();
  absl::StatusOr<FingerRecord> finger = StartRecord(sample, sweep.dpi());
  if (finger.ok())
    finger->stripe_count = sweep.pixels().size() / sweep.width() / sweep.stripe_height();
  return finger;
}

PreparedSample Serialise(const v1::Sample& sample) {
  PreparedSample prepared{sample.SerializeAsString()};
  prepared.record = {DigestOf({prepared.bytes}), static_cast<uint32_t>(prepared.bytes.size())};
  return prepared;
}

PreparedSample AsTemplate(const FingerRecord& finger) {
  v1::Sample sample;
  sample.set_file(WriteIsoMinutiae({finger.position, *finger.print}));
  PreparedSample prepared = Serialise(sample);
  prepared.fingers = {finger};
  return prepared;
}

v1::Sample AsImage(const SampleFinger& finger) {
  v1::Sample sample;
  sample.set_position(static_cast<v1::FingerPosition>(finger.finger.position));
  sample.set_dpi(kCoreDpi);
  sample.mutable_image()->set_width(finger.image.width);
  sample.mutable_image()->set_height(finger.image.height);
  sample.mutable_image()->set_pixels(finger.image.pixels.data(), finger.image.pixels.size());
  return sample;
}

absl::Status CheckCount(size_t fingers, size_t limit) {
  if (fingers == 0) return absl::InvalidArgumentError("there are no samples");
  if (fingers <= limit) return absl::OkStatus();
  return absl::InvalidArgumentError(
      absl::StrCat("the samples hold more than ", limit, " fingers, which is the limit"));
}

std::string InSample(int index, absl::string_view text) {
  return absl::StrCat("sample ", index + 1, ": ", text);
}

// Reads each sample, and numbers what that has to say.
absl::Status ForEach(const Samples& samples, Notices& notices,
                     absl::FunctionRef<absl::Status(int, const v1::Sample&)> read) {
  for (int i = 0; i < samples.size(); ++i) {
    const size_t earlier = notices.size();
    if (const absl::Status status = read(i, samples[i]); !status.ok()) {
      return {status.code(), InSample(i, status.message())};
    }
    for (size_t k = earlier; k < notices.size(); ++k) notices[k] = InSample(i, notices[k]);
  }
  return absl::OkStatus();
}

}  // namespace

absl::StatusOr<std::vector<PreparedSample>> SampleReader::Prepare(const Samples& samples,
                                                                  Notices& notices) const {
  WHORL_RETURN_IF_ERROR(CheckCount(samples.size(), kMaxSubjectFingers));
  size_t bytes = 0;
  for (const v1::Sample& sample : samples) bytes += sample.ByteSizeLong();
  WHORL_RETURN_IF_ERROR(CheckSubjectSize(samples.size(), bytes));
  std::vector<PreparedSample> all;
  size_t fingers = 0;
  const auto keep = [&](PreparedSample sample) {
    const auto is_same = [&](const auto& kept) { return kept.record == sample.record; };
    if (std::ranges::any_of(all, is_same)) return;
    fingers += sample.fingers.size();
    all.push_back(std::move(sample));
  };
  WHORL_RETURN_IF_ERROR(ForEach(samples, notices, [&](int, const v1::Sample& sample) {
    WHORL_ASSIGN_OR_RETURN(PreparedSample prepared, Prepare(sample, notices));
    if (options_.keep_images || prepared.record.extractor_version == 0) {
      keep(std::move(prepared));
    } else {
      for (const FingerRecord& finger : prepared.fingers) keep(AsTemplate(finger));
    }
    return CheckCount(fingers, kMaxSubjectFingers);
  }));
  return all;
}

absl::StatusOr<PreparedSample> SampleReader::Prepare(const v1::Sample& sample) const {
  Notices unheard;
  return Prepare(sample, unheard);
}

absl::StatusOr<PreparedSample> SampleReader::Restore(const SubjectRecord& record, uint32_t index,
                                                     std::string bytes) const {
  const std::span<const FingerRecord> fingers = record.FingersOf(index);
  PreparedSample restored{
      std::move(bytes), record.samples[index], {fingers.begin(), fingers.end()}};
  if (std::ranges::any_of(fingers, &FingerRecord::is_sweep)) {
    WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(restored.bytes));
    restored.sweep = Prepare(sample).value_or(PreparedSample()).sweep.value_or(SweepReference());
  }
  return restored;
}

absl::StatusOr<std::vector<PreparedSample>> SampleReader::Split(
    const PreparedSample& whole, std::span<const size_t> kept) const {
  WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(whole.bytes));
  std::vector<SampleFinger> read =
      ReadContent(sample, /*keep_images=*/true).value_or(SampleContent()).fingers;
  // A newer extractor may find other fingers than those that are enrolled.
  const auto position_of = [](const SampleFinger& one) { return one.finger.position; };
  if (!std::ranges::equal(read, whole.fingers, {}, position_of, &FingerRecord::position))
    read.clear();
  std::vector<PreparedSample> parts;
  for (const size_t k : kept) {
    const bool has_image = !read.empty() && !read[k].image.pixels.empty();
    PreparedSample part = AsTemplate(whole.fingers[k]);
    if (has_image) part = Prepare(AsImage(read[k])).value_or(std::move(part));
    if (!std::ranges::contains(parts, part.record, &PreparedSample::record))
      parts.push_back(std::move(part));
  }
  return parts;
}

absl::StatusOr<std::vector<PreparedSample>> SampleReader::ReadReference(const Samples& samples,
                                                                        Notices& notices) const {
  WHORL_RETURN_IF_ERROR(CheckCount(samples.size(), kMaxProbeFingers));
  std::vector<PreparedSample> all;
  size_t fingers = 0;
  WHORL_RETURN_IF_ERROR(ForEach(samples, notices, [&](int index, const v1::Sample& sample) {
    WHORL_ASSIGN_OR_RETURN(all.emplace_back(), Prepare(sample, notices));
    for (FingerRecord& finger : all.back().fingers) finger.sample = index;
    return CheckCount(fingers += all.back().fingers.size(), kMaxProbeFingers);
  }));
  return all;
}

absl::StatusOr<PreparedSample> SampleReader::Prepare(const v1::Sample& sample,
                                                     Notices& notices) const {
  if (sample.has_sweep()) {
    WHORL_ASSIGN_OR_RETURN(const Sweep sweep, ReadSweep(sample.sweep()));
    PreparedSample prepared = Serialise(sample);
    WHORL_ASSIGN_OR_RETURN(prepared.fingers.emplace_back(), SweepRecord(sample));
    WHORL_ASSIGN_OR_RETURN(prepared.sweep, sweep_matcher_.Prepare(sweep));
    return prepared;
  }
  WHORL_ASSIGN_OR_RETURN(std::vector<FingerRecord> fingers, ReadPrints(sample, notices));
  PreparedSample prepared = Serialise(sample);
  prepared.fingers = std::move(fingers);
  if (HoldsImages(sample)) prepared.record.extractor_version = options_.extractor_version;
  return prepared;
}

absl::StatusOr<std::vector<FingerRecord>> SampleReader::ReadPrints(const v1::Sample& sample,
                                                                   Notices& notices) const {
  std::vector<FingerRecord> fingers;
  if (sample.has_minutiae()) {
    WHORL_ASSIGN_OR_RETURN(fingers.emplace_back(), StartRecord(sample, sample.minutiae().dpi()));
    WHORL_ASSIGN_OR_RETURN(const std::vector<RatedMinutia> minutiae, ReadList(sample.minutiae()));
    WHORL_ASSIGN_OR_RETURN(Print print, ToPrint(minutiae));
    SetPrint(std::move(print), minutiae, fingers.back());
    return fingers;
  }
  WHORL_ASSIGN_OR_RETURN(SampleContent content, ReadContent(sample, /*keep_images=*/false));
  std::ranges::move(content.notices, std::back_inserter(notices));
  for (SampleFinger& read : content.fingers) {
    fingers.push_back(
        {.position = read.finger.position,
         .dpi = static_cast<uint32_t>(read.dpi),
         .dpi_source = static_cast<uint32_t>(ToApi(read.dpi_source)),
         .quality = QualityOf(read),
         .extractor_version = read.extractor_version == 0 ? 0 : options_.extractor_version});
    SetPrint(std::move(read.finger.print), read.minutiae, fingers.back());
  }
  return fingers;
}

absl::StatusOr<Probe> SampleReader::ReadProbe(const Samples& samples,
                                              std::optional<float> max_rotation_degrees) const {
  WHORL_RETURN_IF_ERROR(CheckCount(samples.size(), kMaxProbeFingers));
  if (const auto sweeps = std::ranges::count_if(samples, &v1::Sample::has_sweep);
      sweeps != 0 && sweeps != samples.size()) {
    return absl::InvalidArgumentError("the samples must be all prints or all sweeps");
  }
  Probe probe;
  WHORL_RETURN_IF_ERROR(ForEach(samples, probe.notices, [&](int index, const v1::Sample& sample) {
    std::vector<FingerRecord> fingers;
    if (sample.has_sweep()) {
      WHORL_RETURN_IF_ERROR(AddSweep(sample, max_rotation_degrees, probe));
      WHORL_ASSIGN_OR_RETURN(fingers.emplace_back(), SweepRecord(sample));
    } else {
      WHORL_ASSIGN_OR_RETURN(fingers, ReadPrints(sample, probe.notices));
    }
    for (FingerRecord& finger : fingers) {
      finger.sample = index;
      if (finger.print) probe.prints.push_back({finger.position, *finger.print});
      probe.read.push_back(std::move(finger));
    }
    return CheckCount(probe.read.size(), kMaxProbeFingers);
  }));
  return probe;
}

absl::StatusOr<Probe> SampleReader::ReadProbe(const v1::Sweep& sweep, v1::FingerPosition position,
                                              std::optional<float> max_rotation_degrees) const {
  Probe probe;
  v1::Sample sample;
  sample.set_position(position);
  *sample.mutable_sweep() = sweep;
  WHORL_RETURN_IF_ERROR(AddSweep(sample, max_rotation_degrees, probe));
  WHORL_ASSIGN_OR_RETURN(probe.read.emplace_back(), SweepRecord(sample));
  return probe;
}

absl::StatusOr<Probe> SampleReader::ProbeOf(std::span<const FingerRecord> fingers,
                                            SampleSource read,
                                            std::optional<float> max_rotation_degrees) const {
  Probe probe;
  const float rotation =
      std::min(max_rotation_degrees.value_or(kMaxSweepRotationDegrees), kMaxSweepRotationDegrees);
  for (FingerRecord finger : fingers) {
    if (finger.is_sweep()) {
      WHORL_ASSIGN_OR_RETURN(const std::string bytes, read(finger.sample));
      WHORL_ASSIGN_OR_RETURN(const v1::Sample sample, ParseStoredSample(bytes));
      if (!AddSweep(sample, rotation, probe).ok()) continue;  // Another matcher enrolled it.
      Reconstruct(sample.sweep(), finger).IgnoreError();
    }
    if (finger.print) probe.prints.push_back({finger.position, *finger.print});
    probe.read.push_back(std::move(finger));
  }
  return probe;
}

absl::Status SampleReader::AddSweep(const v1::Sample& sample,
                                    std::optional<float> max_rotation_degrees, Probe& probe) const {
  const float rotation = max_rotation_degrees.value_or(kMaxSweepRotationDegrees);
  if (rotation > kMaxSweepRotationDegrees) {
    return absl::InvalidArgumentError(
        absl::StrCat("max_rotation_degrees is at most ", kMaxSweepRotationDegrees, " for a sweep"));
  }
  ProbeSweep sweep;
  WHORL_ASSIGN_OR_RETURN(sweep.position, ReadPosition(sample.position()));
  WHORL_ASSIGN_OR_RETURN(const Sweep stripes, ReadSweep(sample.sweep()));
  WHORL_ASSIGN_OR_RETURN(sweep.probe, sweep_matcher_.Probe(stripes, rotation));
  probe.sweeps.push_back(std::move(sweep));
  *probe.raw_sweeps.Add() = sample;
  probe.sweep_rotation_degrees = max_rotation_degrees;
  return absl::OkStatus();
}

absl::Status SampleReader::AddReconstructions(const Samples& sweeps, Probe& probe) {
  return ForEach(sweeps, probe.notices, [&](int index, const v1::Sample& sample) -> absl::Status {
    FingerRecord& finger = probe.read[index];
    const absl::Status status = Reconstruct(sample.sweep(), finger);
    if (finger.print) {
      probe.prints.push_back({finger.position, *finger.print});
    } else {
      probe.notices.push_back(
          absl::StrCat("the sweep cannot be searched among prints: ", status.message()));
    }
    return absl::OkStatus();
  });
}

absl::StatusOr<std::vector<EnrolledSweep>> SampleReader::TouchReferences(
    const v1::Sample& sample, absl::FunctionRef<bool(Position)> wanted) const {
  std::vector<EnrolledSweep> references;
  // An extractor may refuse what an earlier one took.
  const absl::StatusOr<SampleContent> content = ReadContent(sample, /*keep_images=*/true);
  if (!content.ok()) return references;
  for (const SampleFinger& read : content->fingers) {
    references.push_back({read.finger.position, ""});
    if (read.image.pixels.empty() || !wanted(read.finger.position)) continue;
    auto reference = sweep_matcher_.PrepareTouch(read.image.width, read.image.pixels);
    if (absl::IsFailedPrecondition(reference.status())) return reference.status();
    if (reference.ok()) references.back().features = std::move(reference->features);
  }
  return references;
}

absl::StatusOr<Position> ReadPosition(v1::FingerPosition position) {
  if (v1::FingerPosition_IsValid(position)) return static_cast<Position>(position);
  return absl::InvalidArgumentError(absl::StrCat("there is no finger position ", position));
}

absl::Status CheckSubjectSize(size_t fingers, size_t bytes) {
  if (fingers <= kMaxSubjectFingers && bytes <= kMaxSubjectBytes) return absl::OkStatus();
  return absl::InvalidArgumentError(absl::StrCat("a subject has at most ", kMaxSubjectFingers,
                                                 " fingers and ", kMaxSubjectBytes >> 20,
                                                 " MiB of samples"));
}

absl::StatusOr<std::string> ReadSubjectId(const Samples& samples, const std::string& field) {
  if (samples.empty() || !samples[0].has_file()) {
    return absl::InvalidArgumentError("subject_id_field needs a file as the first sample");
  }
  absl::StatusOr<std::string> id = ReadTextField(samples[0].file(), field);
  if (!id.ok()) return absl::InvalidArgumentError(InSample(0, id.status().message()));
  return id;
}

absl::StatusOr<v1::Sample> ParseStoredSample(const std::string& bytes) {
  v1::Sample sample;
  if (sample.ParseFromString(bytes)) return sample;
  return absl::DataLossError("stored data is damaged: a sample is malformed");
}

}  // namespace whorl
