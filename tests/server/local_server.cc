#include "tests/server/local_server.h"

#include <cstdlib>
#include <fstream>
#include <sstream>

#include "absl/strings/escaping.h"
#include "absl/strings/str_cat.h"
#include "core/formats/iso_minutiae.h"
#include "core/sample/sample.h"
#include "core/synth/image_synth.h"
#include "core/synth/minutia_synth.h"
#include "core/synth/sweep_synth.h"

namespace whorl::test {

Scratch::Scratch() {
  std::string name = fs::temp_directory_path() / "whorl-test-XXXXXX";
  EXPECT_NE(mkdtemp(name.data()), nullptr);
  path_ = name;
}

Scratch::~Scratch() { fs::remove_all(path_); }

std::string Contents(const fs::path& file) {
  std::ostringstream bytes;
  bytes << std::ifstream(file, std::ios::binary).rdbuf();
  return std::move(bytes).str();
}

std::vector<fs::path> FilesIn(const fs::path& folder, const std::string& suffix) {
  std::vector<fs::path> files;
  for (const fs::directory_entry& entry : fs::recursive_directory_iterator(folder)) {
    if (entry.is_regular_file() && entry.path().string().ends_with(suffix)) files.push_back(entry);
  }
  std::ranges::sort(files);
  return files;
}

int Rounds(const char* name, int quick) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return value == nullptr ? quick : std::stoi(value);
}

v1::Sample PrintOf(uint64_t finger, int impression) {
  v1::Sample sample;
  sample.set_file(WriteIsoMinutiae({kUnknownPosition, SynthesizePrint(finger, impression)}));
  return sample;
}

v1::Sample FingerOf(uint64_t person, int position, int impression) {
  v1::Sample sample = PrintOf((uint64_t{1} << 50) + 16 * person + position, impression);
  sample.set_position(static_cast<v1::FingerPosition>(position));
  return sample;
}

std::vector<v1::Sample> FingersOf(uint64_t person, const std::vector<int>& positions,
                                  int impression, int shift) {
  std::vector<v1::Sample> samples;
  for (const int position : positions) {
    samples.push_back(FingerOf(person, position, impression));
    samples.back().set_position(static_cast<v1::FingerPosition>(position + shift));
  }
  return samples;
}

v1::Sample PngOf(uint64_t finger, int impression) {
  v1::Sample sample;
  sample.set_file(EncodePng(SyntheticFinger(finger).Impression(impression)).value());
  return sample;
}

v1::Sample CardOf(uint64_t person, const std::vector<int>& positions) {
  std::vector<MinutiaeView> views;
  for (const int position : positions) {
    const SampleContent read =
        ReadSample(std::string_view(FingerOf(person, position).file())).value();
    views.push_back(ToView(read.fingers[0].minutiae, position));
  }
  v1::Sample sample;
  sample.set_file(WriteMinutiaeRecord(views, MinutiaeStandard::kIso2005));
  return sample;
}

v1::Sample SweepOf(uint64_t finger, int impression) {
  const Sweep sweep = SynthesizeSweep(finger, impression).value();
  v1::Sample sample;
  sample.mutable_sweep()->set_width(sweep.sensor().width);
  sample.mutable_sweep()->set_stripe_height(sweep.sensor().stripe_height);
  sample.mutable_sweep()->set_pixels(sweep.pixels().data(), sweep.pixels().size());
  return sample;
}

v1::EnrollRequest Enrolment(const std::string& id, const std::vector<v1::Sample>& samples,
                            v1::EnrollMode mode) {
  auto request = About<v1::EnrollRequest>(id);
  request.mutable_samples()->Add(samples.begin(), samples.end());
  request.set_mode(mode);
  return request;
}

v1::IdentifyRequest SearchFor(const v1::Sample& sample) {
  v1::IdentifyRequest request;
  *request.add_samples() = sample;
  return request;
}

v1::VerifyRequest Claim(const std::string& id, const v1::Sample& sample) {
  auto request = About<v1::VerifyRequest>(id);
  *request.add_samples() = sample;
  return request;
}

v1::SweepVerifyRequest SweepClaim(const std::string& id, const v1::Sample& sweep) {
  auto request = About<v1::SweepVerifyRequest>(id);
  *request.mutable_sweep() = sweep.sweep();
  return request;
}

v1::BatchEnrollRequest Strangers(int first, int count) {
  v1::BatchEnrollRequest batch;
  for (int i = first; i < first + count; ++i) {
    *batch.add_requests() = Enrolment(absl::StrCat("stranger-", i), {PrintOf((1ULL << 60) + i)});
  }
  return batch;
}

std::string AccessLine(const std::string& name, const std::string& rest) {
  return absl::StrCat(name, " sha256:", absl::BytesToHexString(Sha256(name + "-token")), " ", rest,
                      "\n");
}

std::vector<std::string> MatchesIn(const absl::StatusOr<v1::IdentifyResponse>& response) {
  if (!response.ok()) return {response.status().ToString()};
  std::vector<std::string> ids;
  for (const v1::Candidate& candidate : response->candidates()) {
    if (candidate.is_match()) ids.push_back(candidate.subject_id());
  }
  return ids;
}

absl::Status LocalServer::Start() {
  Stop();
  service_ = std::make_unique<Service>(service_options_);
  WHORL_ASSIGN_OR_RETURN(registry_, LocalRegistry::Open(options));
  service_->Start(*registry_);
  return absl::OkStatus();
}

void LocalServer::Stop() {
  service_.reset();
  registry_.reset();
}

std::vector<std::string> LocalServer::SubjectIds() const {
  std::vector<std::string> ids;
  v1::ListSubjectsRequest request;
  request.set_page_size(7);
  do {
    const auto page = Call<v1::ListSubjectsResponse>(request).value();
    for (const v1::Subject& subject : page.subjects()) ids.push_back(subject.subject_id());
    request.set_page_token(page.next_page_token());
  } while (!request.page_token().empty());
  return ids;
}

v1::Subject WithSamples(const LocalServer& server, const std::string& id) {
  auto request = About<v1::GetSubjectRequest>(id);
  request.set_include_samples(true);
  return server.GetSubject(request).value().subject();
}

void ServerTest::CallAs(const std::string& roles) {
  server_.service().callers().Admit(AccessList::Parse(AccessLine("olga", roles)));
  server_.origin.credentials = {"Bearer olga-token"};
}

absl::Status ServerTest::Try(const Message& request) const {
  return server_.service()
      .Handle(*MethodFor(request), request.SerializeAsString(), server_.origin)
      .status();
}

}  // namespace whorl::test
