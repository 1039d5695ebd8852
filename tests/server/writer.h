#ifndef WHORL_TESTS_SERVER_WRITER_H_
#define WHORL_TESTS_SERVER_WRITER_H_

#include <optional>
#include <string>
#include <vector>

#include "absl/strings/str_cat.h"
#include "core/base/random.h"
#include "tests/server/local_server.h"

namespace whorl::test {

// Enrols, adds to, replaces and deletes subjects of its own at random, beside a simple model of
// them. `Server` is a LocalServer or a Client.
class Writer {
 public:
  Writer(int number, int subjects, uint64_t seed)
      : number_(number), subjects_(subjects), random_(seed, number) {}

  // Makes one write. After an error it is in doubt until Reconcile.
  template <typename Server>
  absl::Status Step(const Server& server) {
    Write write{random_.Below(static_cast<int>(subjects_.size())), ++writes_};
    const Subject& before = subjects_[write.subject];
    // Two new fingers, so that half a write would show.
    const uint64_t finger = (uint64_t{1} << 40) * (number_ + 1) + 2 * write.number;
    write.fingers = {finger, finger + 1};
    write.after = {write.fingers, before.revision + 1, before.fingers};
    if (before.fingers.empty()) {
      write.after.gone = before.gone;
    } else if (random_.Chance(0.3F)) {
      write.after = {{}, 0, before.fingers};
    } else if (before.fingers.size() < 6 && random_.Chance(0.5F)) {
      write.mode = v1::ENROLL_MODE_ADD;
      write.after.fingers.insert(write.after.fingers.begin(), before.fingers.begin(),
                                 before.fingers.end());
      write.after.gone = before.gone;
    } else {
      write.mode = v1::ENROLL_MODE_REPLACE;
    }
    in_doubt_ = std::move(write);
    return Send(server);
  }

  // Expects the write in doubt to be there whole or not at all, and a retry to take effect once.
  template <typename Server>
  void Reconcile(const Server& server) {
    if (!in_doubt_) return;
    const int subject = in_doubt_->subject;
    const bool applied = Holds(server, subject, in_doubt_->after);
    EXPECT_NE(applied, Holds(server, subject, subjects_[subject])) << Id(subject);
    applied_in_doubt_ += applied ? 1 : 0;
    EXPECT_OK(Send(server));
  }

  // Expects a subject's record, and what searches find of it, to agree with the model.
  template <typename Server>
  void Check(const Server& server, int subject) const {
    const Subject& expected = subjects_[subject];
    EXPECT_TRUE(Holds(server, subject, expected)) << Id(subject);
    if (!expected.fingers.empty()) {
      EXPECT_THAT(Search(server, expected.fingers.back()), testing::ElementsAre(Id(subject)));
    }
    if (!expected.gone.empty()) {
      EXPECT_THAT(Search(server, expected.gone.front()), testing::IsEmpty());
    }
  }

  template <typename Server>
  void CheckAll(const Server& server) const {
    for (size_t subject = 0; subject < subjects_.size(); ++subject) Check(server, subject);
  }

  int last_subject() const { return last_subject_; }
  int writes() const { return writes_; }
  int applied_in_doubt() const { return applied_in_doubt_; }

  void CountInto(size_t& subjects, size_t& prints) const {
    for (const Subject& subject : subjects_) {
      subjects += subject.fingers.empty() ? 0 : 1;
      prints += subject.fingers.size();
    }
  }

 private:
  struct Subject {
    std::vector<uint64_t> fingers;  // None if it is not enrolled.
    uint64_t revision = 0;
    std::vector<uint64_t> gone;  // What it had before it was last replaced or deleted.
  };
  struct Write {
    int subject;
    int number;
    v1::EnrollMode mode = v1::ENROLL_MODE_UNSPECIFIED;
    std::vector<uint64_t> fingers = {};
    Subject after = {};
  };

  std::string Id(int subject) const { return absl::StrCat("writer-", number_, "-", subject); }

  template <typename Server>
  absl::Status Send(const Server& server) {
    const Write& write = *in_doubt_;
    // With the revision, a write that took effect twice would fail.
    const auto stamped = [&](auto request) {
      request.set_request_id(absl::StrCat(number_, "-", write.number));
      request.set_expected_revision(subjects_[write.subject].revision);
      return request;
    };
    const std::string id = Id(write.subject);
    if (write.after.fingers.empty()) {
      WHORL_RETURN_IF_ERROR(server.DeleteSubject(stamped(About<v1::DeleteSubjectRequest>(id))));
    } else {
      const std::vector samples = {PrintOf(write.fingers[0]), PrintOf(write.fingers[1])};
      WHORL_RETURN_IF_ERROR(server.Enroll(stamped(Enrolment(id, samples, write.mode))).status());
    }
    last_subject_ = write.subject;
    subjects_[write.subject] = write.after;
    in_doubt_.reset();
    return absl::OkStatus();
  }

  template <typename Server>
  bool Holds(const Server& server, int subject, const Subject& expected) const {
    auto request = About<v1::GetSubjectRequest>(Id(subject));
    request.set_include_samples(true);
    const auto response = server.GetSubject(request);
    if (expected.fingers.empty()) return absl::IsNotFound(response.status());
    return response.ok() && response->subject().revision() == expected.revision &&
           std::ranges::equal(response->subject().samples(), expected.fingers, {},
                              &v1::Sample::file,
                              [](uint64_t finger) { return PrintOf(finger).file(); });
  }

  // The probe is the enrolled print itself, so that neither a miss nor a false alarm is by chance.
  template <typename Server>
  static std::vector<std::string> Search(const Server& server, uint64_t finger) {
    v1::IdentifyRequest request = SearchFor(PrintOf(finger));
    request.set_false_alarm_rate(1e-7);
    request.set_effort(0.2F);
    return MatchesIn(server.Identify(request));
  }

  int number_;
  std::vector<Subject> subjects_;
  Random random_;
  std::optional<Write> in_doubt_;
  int last_subject_ = 0;
  int writes_ = 0;
  int applied_in_doubt_ = 0;
};

}  // namespace whorl::test

#endif  // WHORL_TESTS_SERVER_WRITER_H_
