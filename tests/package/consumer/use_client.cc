// Usage: use_client HOST:PORT ENROLLED_FILE PROBE_FILE

#include <fstream>
#include <iostream>
#include <iterator>

#include "clients/cpp/client.h"

namespace {

std::string Read(const char* path) {
  std::ifstream file(path, std::ios::binary);
  return {std::istreambuf_iterator<char>(file), {}};
}

absl::Status EnrolAndIdentify(const char* address, const char* enrolled, const char* probe) {
  const absl::StatusOr<whorl::Client> client = whorl::Client::Connect({.address = address});
  if (!client.ok()) return client.status();

  whorl::v1::EnrollRequest enrolment;
  enrolment.set_subject_id("alice");
  enrolment.add_samples()->set_file(Read(enrolled));
  if (const auto stored = client->Enroll(enrolment); !stored.ok()) return stored.status();

  whorl::v1::IdentifyRequest search;
  search.add_samples()->set_file(Read(probe));
  const absl::StatusOr<whorl::v1::IdentifyResponse> found = client->Identify(search);
  if (!found.ok()) return found.status();
  for (const whorl::v1::Candidate& candidate : found->candidates()) {
    if (candidate.is_match()) std::cout << candidate.subject_id() << '\n';
  }
  return absl::OkStatus();
}

}  // namespace

int main(int argc, char** argv) {
  if (argc != 4) return 2;
  const absl::Status status = EnrolAndIdentify(argv[1], argv[2], argv[3]);
  if (!status.ok()) std::cerr << status << '\n';
  return status.ok() ? 0 : 1;
}
