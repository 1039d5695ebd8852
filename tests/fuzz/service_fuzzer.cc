// Every request handler, on a real gallery but without a socket, and what else the server parses.

#include <cstdlib>
#include <filesystem>
#include <memory>

#include "core/formats/iso_minutiae.h"
#include "core/synth/minutia_synth.h"
#include "core/synth/sweep_synth.h"
#include "server/api/service.h"
#include "server/daemon/config_file.h"
#include "server/gallery/local_registry.h"
#include "storage/layout.h"
#include "tests/fuzz/target.h"
#include "whorl/v1/service.pb.h"

namespace whorl::fuzz {
namespace {

// An input is the method's number in one byte, and then the request.
std::string Input(const Message& request) {
  return static_cast<char>(MethodFor(request)->index) + request.SerializeAsString();
}

v1::Sample Record(int impression) {
  v1::Sample sample;
  sample.set_file(WriteIsoMinutiae({.print = SynthesizePrint(1, impression)}));
  return sample;
}

v1::Sample List() {
  v1::Sample sample;
  sample.set_position(v1::FINGER_POSITION_LEFT_RING);
  sample.mutable_minutiae()->set_dpi(569);
  for (const Minutia& source : SynthesizePrint(2, 1).Unpack()) {
    v1::Minutia& minutia = *sample.mutable_minutiae()->add_minutiae();
    minutia.set_x(source.x + 300);
    minutia.set_y(source.y + 300);
    minutia.set_angle_degrees(Degrees(source.direction));
  }
  return sample;
}

const v1::Sample& Swipe() {
  static const v1::Sample sample = [] {
    const Sweep sweep = SynthesizeSweep(1, 1, {.sensor = {.width = 128}}).value();
    v1::Sample made;
    made.mutable_sweep()->set_width(sweep.sensor().width);
    made.mutable_sweep()->set_stripe_height(sweep.sensor().stripe_height);
    made.mutable_sweep()->set_dpi(sweep.sensor().dpi);
    made.mutable_sweep()->set_pixels(sweep.pixels().data(), sweep.pixels().size());
    return made;
  }();
  return sample;
}

v1::EnrollRequest Enrolment(const std::string& id, const v1::Sample& sample) {
  v1::EnrollRequest request;
  request.set_subject_id(id);
  request.set_mode(v1::ENROLL_MODE_ADD);
  *request.add_samples() = sample;
  return request;
}

// Each call that takes a sample, with every option set, so that a changed byte can spoil it.
std::vector<std::string> CallsWith(const v1::Sample& sample) {
  v1::EnrollRequest enroll = Enrolment("bob", sample);
  enroll.set_request_id("once");
  enroll.set_expected_revision(0);
  enroll.set_gallery("watch");
  enroll.set_check_duplicates(true);
  (*enroll.mutable_attributes())["name"] = "Bob";
  v1::EnrollRequest replace = Enrolment("alice", sample);
  replace.set_mode(v1::ENROLL_MODE_REPLACE_FINGERS);
  replace.set_override_reason("seen");
  replace.set_dry_run(true);
  v1::CompareRequest compare;
  *compare.add_probe() = sample;
  *compare.add_reference() = sample;
  compare.set_across_positions(true);
  compare.set_explain(true);
  v1::BatchEnrollRequest batch;
  *batch.add_requests() = Enrolment("alice", sample);
  *batch.add_requests() = Enrolment("", Record(3));
  v1::ImportSubjectsRequest import;
  v1::Subject& subject = *import.add_subjects();
  subject.set_subject_id("carol");
  subject.set_revision(7);
  subject.add_different_from("alice");
  (*subject.mutable_attributes())["born"] = "1990";
  subject.mutable_create_time()->set_seconds(1'700'000'000);
  subject.mutable_update_time()->set_seconds(1'800'000'000);
  *subject.add_samples() = sample;
  v1::IdentifyRequest identify;
  *identify.add_samples() = sample;
  identify.set_max_candidates(5);
  identify.set_false_alarm_rate(0.01);
  identify.set_max_rotation_degrees(30);
  identify.set_effort(2);
  identify.add_galleries("default");
  identify.add_galleries("watch");
  identify.set_explain(true);
  identify.set_include_attributes(true);
  std::vector<std::string> inputs = {Input(enroll), Input(replace), Input(compare),
                                     Input(batch),  Input(import),  Input(identify)};

  const auto claim = [&inputs](auto& request) {
    request.set_subject_id("alice");
    request.set_false_match_rate(0.01);
    request.set_max_rotation_degrees(30);
    inputs.push_back(Input(request));
  };
  if (sample.has_sweep()) {
    v1::SweepVerifyRequest verify;
    *verify.mutable_sweep() = sample.sweep();
    verify.set_include_path(true);
    claim(verify);
  } else {
    v1::VerifyRequest verify;
    *verify.add_samples() = sample;
    verify.set_explain(true);
    claim(verify);
  }
  return inputs;
}

std::vector<std::string> RegistryCalls() {
  v1::CreateGalleryRequest create;
  create.set_gallery("staff");
  create.mutable_settings()->set_false_alarm_rate(1e-5);
  v1::UpdateGalleryRequest tighten;
  tighten.set_gallery("watch");
  tighten.mutable_settings()->set_require_duplicate_check(true);
  v1::DeleteGalleryRequest drop;
  drop.set_gallery("staff");
  v1::UpdateSubjectRequest update;
  update.set_subject_id("alice");
  (*update.mutable_set_attributes())["name"] = "Alice";
  update.add_remove_attributes("born");
  update.set_remove_finger_index(2);
  v1::MarkDifferentRequest mark;
  mark.set_subject_id("alice");
  mark.set_other_subject_id("carol");
  mark.set_reason("twins");
  v1::FindDuplicatesRequest find;
  find.set_page_size(2);
  find.set_page_token("2");
  find.set_false_alarm_rate(0.01);
  v1::IdentifyRequest by_id;
  by_id.set_subject_id("carol");
  by_id.set_subject_gallery("default");
  by_id.add_galleries("watch");
  by_id.set_explain(true);
  return {Input(create), Input(tighten), Input(drop), Input(update),
          Input(mark),   Input(find),    Input(by_id)};
}

std::vector<std::string> PrintSeeds() {
  std::vector<std::string> seeds = CallsWith(Record(2));
  for (std::string& seed : RegistryCalls()) seeds.push_back(std::move(seed));
  for (std::string& seed : CallsWith(List())) seeds.push_back(std::move(seed));
  v1::GetSubjectRequest get;
  get.set_subject_id("alice");
  get.set_include_samples(true);
  v1::DeleteSubjectRequest remove;
  remove.set_subject_id("bob");
  v1::ListSubjectsRequest list;
  list.set_page_size(1);
  list.set_page_token("1");
  seeds.insert(seeds.end(), {Input(get), Input(remove), Input(list)});
  for (const Method& method : Methods()) seeds.push_back(Input(*method.request));
  return seeds;
}

// A service whose gallery, in a temporary folder, starts with one subject.
class Server {
 public:
  Server() {
    Expect(mkdtemp(folder_.data()) != nullptr, "a temporary folder can be made");
    LocalRegistry::Options options;
    options.store.data_dir = folder_ + "/gallery";
    registry_ = LocalRegistry::Open(options).value();
    Expect(registry_->CreateGallery("watch", {}).ok(), "a second gallery can be made");
    service_.Start(*registry_);
    for (const v1::Sample& sample : {Record(1), Swipe()}) {
      Expect(Call(Input(Enrolment("alice", sample))).ok(), "the first subject is enrolled");
    }
  }
  ~Server() {
    registry_.reset();
    std::filesystem::remove_all(folder_);
  }

  absl::Status Call(std::string_view input) {
    const Method& method = Methods()[static_cast<uint8_t>(input.front()) % Methods().size()];
    return service_.Handle(method, input.substr(1)).status();
  }

  auto Counts() const {
    const GalleryCounts stats = registry_->counts();
    return std::tuple(stats.subjects, stats.prints, stats.sweeps);
  }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "whorl-fuzz-XXXXXX";
  std::unique_ptr<LocalRegistry> registry_;
  Service service_{{}};
};

void Call(std::string_view input) {
  if (input.empty()) return;
  // A new gallery now and then keeps it small, and brings back the subject that the seeds name.
  static std::unique_ptr<Server> server;
  static int calls = 0;
  if (calls++ % 2000 == 0) server = std::make_unique<Server>();
  // Closes the gallery at exit before what it uses is destroyed.
  [[maybe_unused]] static const int closer = std::atexit([] { server.reset(); });

  const auto before = server->Counts();
  const absl::Status status = server->Call(input);
  Expect(status.ok() || absl::IsInvalidArgument(status) || absl::IsNotFound(status) ||
             absl::IsAlreadyExists(status) || absl::IsAborted(status) ||
             absl::IsFailedPrecondition(status),
         "a call that fails is the caller's fault, unlike " + status.ToString());
  Expect(status.ok() || server->Counts() == before, "a call that fails changes nothing");
}

std::vector<std::string> AccessSeeds() {
  return {"# Who may call\nolga sha256:" + std::string(64, 'a') +
          " enroll,search 2.5\r\n\nafis cert:afis.example all watch:read *:search\n"};
}

void ReadAccessFile(std::string_view bytes) {
  for (const auto& [credential, caller] : AccessList::Parse(std::string(bytes)).by_credential) {
    Expect(!credential.empty() && !caller.name.empty(), "a caller has a name and a credential");
    Expect(caller.calls_per_second.value_or(1) > 0, "a rate is positive");
  }
}

std::vector<std::string> ConfigSeeds() {
  return {"# Notes\r\nData_Dir = '/srv/a b' ; why\nlisten=[::1]:50051 # here\n"};
}

void ReadConfigFile(std::string_view bytes) {
  const auto values = ParseConfigFile(std::string(bytes));
  if (!values.ok()) return;
  for (const auto& [name, value] : *values) {
    Expect(!name.empty() && value.find_first_of("\r\n") == value.npos, "a setting is one line");
  }
}

std::vector<std::string> StoredSeeds() {
  SubjectRecord record;
  record.id = "alice";
  record.samples.emplace_back();
  record.fingers.emplace_back().print = SynthesizePrint(1, 1);
  record.attributes = {{"name", "Alice"}};
  record.different_from = {2};
  return {EncodeSubject(record), EncodeGalleries({}), EncodeReceipt({}),
          std::string(64, 'a') + "\n"};
}

void ReadStored(std::string_view bytes) {
  if (const absl::StatusOr<SubjectRecord> record = DecodeSubject(bytes); record.ok()) {
    Expect(DecodeSubject(EncodeSubject(*record)).ok(), "what was read can be stored again");
  }
  DecodeGalleries(bytes).IgnoreError();
  DecodeReceipt(bytes).IgnoreError();
  Key::Parse(bytes).IgnoreError();
}

// Sweeps stand apart because they take a hundred times as long.
const Registration prints({.name = "print_requests", .seeds = PrintSeeds, .run = Call});
const Registration sweeps({.name = "sweep_requests",
                           .seeds = [] { return CallsWith(Swipe()); },
                           .run = Call});
const Registration stored({.name = "stored_records", .seeds = StoredSeeds, .run = ReadStored});
const Registration config({.name = "config_file", .seeds = ConfigSeeds, .run = ReadConfigFile});
const Registration access_file({.name = "access_file",
                                .seeds = AccessSeeds,
                                .run = ReadAccessFile});

}  // namespace
}  // namespace whorl::fuzz
