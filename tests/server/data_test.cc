// What is on the disk: deletion, encryption, damage, faults and backups.

#include <rocksdb/db.h>
#include <rocksdb/sst_file_reader.h>
#include <rocksdb/utilities/debug.h>

#include <fstream>
#include <map>

#include "core/synth/minutia_synth.h"
#include "server/gallery/housekeeper.h"
#include "storage/check.h"
#include "storage/stored.pb.h"
#include "tests/server/faulty_disk.h"
#include "tests/server/local_server.h"

namespace whorl::test {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;
using testing::Not;
using Data = ServerTest;
using Mode = RocksInstance::Mode;

constexpr const char* kSecretId = "to-be-forgotten";

Key KeyOf(char digit) { return *Key::Parse(std::string(64, digit)); }

std::map<fs::path, std::string> Picture(const fs::path& folder) {
  std::map<fs::path, std::string> files;
  for (const fs::path& file : FilesIn(folder)) files[file] = Contents(file);
  return files;
}

// All that can be had from `data`: the bytes of each file; each table file through RocksDB's reader
// of those; and every version of every key that the database still has, deleted or not.
std::string EverythingIn(const fs::path& data) {
  std::string all;
  for (const fs::path& file : FilesIn(data)) all += Contents(file);
  for (const fs::path& file : FilesIn(data, ".sst")) {
    rocksdb::SstFileReader reader({});
    EXPECT_OK(FromRocks(reader.Open(file)));
    const std::unique_ptr<rocksdb::Iterator> cursor(reader.NewIterator({}));
    for (cursor->SeekToFirst(); cursor->Valid(); cursor->Next()) {
      all.append(cursor->key().ToStringView()).append(cursor->value().ToStringView());
    }
  }
  const auto rocks = RocksInstance::Open({data / "records"}, Mode::kRead).value();
  for (size_t column = 0; column < kColumnNames.size(); ++column) {
    std::vector<rocksdb::KeyVersion> versions;
    EXPECT_OK(FromRocks(rocksdb::GetAllKeyVersions(&rocks->db(), (*rocks)[Column(column)], {}, {},
                                                   SIZE_MAX, &versions)));
    for (const rocksdb::KeyVersion& version : versions) all += version.user_key + version.value;
  }
  return all;
}

// The same for a server that runs, with its files held still.
std::string EverythingOf(const LocalServer& server) {
  std::string all;
  EXPECT_OK(server.registry().store().database().WithRocks([&](RocksInstance& rocks) {
    WHORL_RETURN_IF_ERROR(FromRocks(rocks.db().PauseBackgroundWork()));
    all = EverythingIn(server.options.store.data_dir);
    return FromRocks(rocks.db().ContinueBackgroundWork());
  }));
  return all;
}

// Pieces of all that is stored for a subject with finger 1's print and sweep.
class Traces {
 public:
  explicit Traces(const LocalRegistry& registry) {
    const SweepReference derived = *registry.samples().Prepare(sweep_)->sweep;
    const auto middle = [](std::string_view all) {
      return std::string(all.substr(all.size() / 2, 48));
    };
    pieces_ = {{"id", kSecretId},
               {"template", middle(PrintOf(1).file())},
               {"minutiae", std::string(SynthesizePrint(1, 0).bytes())},
               {"pixels", middle(sweep_.sweep().pixels())},
               {"signature", derived.signature},
               {"features", middle(derived.features)}};
  }

  v1::EnrollRequest enrolment() const {
    v1::EnrollRequest request = Enrolment(kSecretId, {PrintOf(1), sweep_});
    request.set_request_id(std::string("enrol ") + kSecretId);
    return request;
  }

  std::vector<std::string> In(const std::string& bytes) const {
    std::vector<std::string> found;
    for (const auto& [name, piece] : pieces_) {
      if (bytes.contains(piece)) found.push_back(name);
    }
    return found;
  }

  size_t size() const { return pieces_.size(); }

 private:
  const v1::Sample sweep_ = SweepOf(1);
  std::map<std::string, std::string> pieces_;
};

// Flips a bit of `piece` in the first file that holds it.
void Damage(const std::vector<fs::path>& files, const std::string& piece) {
  for (const fs::path& file : files) {
    std::string bytes = Contents(file);
    const size_t at = bytes.find(piece);
    if (at == std::string::npos) continue;
    bytes[at + piece.size() / 2] ^= 1;
    std::ofstream(file, std::ios::binary) << bytes;
    return;
  }
  FAIL() << "no file holds it";
}

template <typename Condition>
void Await(const Condition& condition) {
  const absl::Time deadline = absl::Now() + absl::Minutes(2);
  while (!condition() && absl::Now() < deadline) absl::SleepFor(absl::Milliseconds(10));
  ASSERT_TRUE(condition());
}

TEST_F(Data, APurgeLeavesNoTraceWhereverTheSubjectWas) {
  const Traces traces(server_.registry());
  int strangers = 0;
  // In the log only; flushed by a restart; and compacted among others by a purge.
  for (int age = 0; age < 3; ++age) {
    SCOPED_TRACE(age);
    ASSERT_OK(server_.Enroll(traces.enrolment()));
    ASSERT_OK(server_.BatchEnroll(Strangers(std::exchange(strangers, strangers + 50), 50)));
    if (age >= 1) {
      ASSERT_OK(server_.Start());
    }
    if (age >= 2) {
      ASSERT_OK(server_.DeleteSubject(About<v1::DeleteSubjectRequest>("stranger-100")));
      ASSERT_OK(server_.Purge());
    }
    ASSERT_OK(server_.DeleteSubject(About<v1::DeleteSubjectRequest>(kSecretId)));
    EXPECT_EQ(traces.In(EverythingOf(server_)).size(), traces.size());
    EXPECT_EQ(server_.Purge().value().purged_count(), 1);
    EXPECT_THAT(traces.In(EverythingOf(server_)), IsEmpty());
    // So that the next round is no retry.
    ASSERT_OK(server_.registry().store().ExpireReceipts(absl::Now() + absl::Hours(48)));
  }
  EXPECT_EQ(server_.GetStats()->subject_count(), strangers - 1);
}

TEST_F(Data, ReplacedSamplesGoInTimeEvenAcrossARestart) {
  const Traces traces(server_.registry());
  ASSERT_OK(server_.Enroll(traces.enrolment()));
  ASSERT_OK(server_.Enroll(Enrolment(kSecretId, {PrintOf(2)}, v1::ENROLL_MODE_REPLACE)));
  ASSERT_OK(server_.Start());
  const Housekeeper housekeeper(server_.registry(),
                                {absl::Milliseconds(50), absl::Milliseconds(10)});
  Await([&] { return !Store::Reader(server_.registry().store()).OldestErasure()->has_value(); });
  EXPECT_THAT(traces.In(EverythingOf(server_)), ElementsAre("id"));
}

TEST_F(Data, AnOldAttributeAndARemovedFingerArePurgedFromAnyGallery) {
  ASSERT_OK(Try(In<v1::CreateGalleryRequest>("staff")));
  const v1::Sample card = CardOf(1, {1, 2});
  const std::string last_finger = card.file().substr(card.file().size() - 50, 48);
  auto enrolment = In("staff", Enrolment("ann", {card}));
  (*enrolment.mutable_attributes())["name"] = kSecretId;
  ASSERT_OK(Try(enrolment));
  ASSERT_OK(server_.Start());
  auto renaming = In("staff", About<v1::UpdateSubjectRequest>("ann"));
  auto removal = renaming;
  (*renaming.mutable_set_attributes())["name"] = "Ann";
  removal.set_remove_position(v1::FINGER_POSITION_RIGHT_INDEX);
  for (const auto& [update, trace] :
       {std::pair(renaming, std::string(kSecretId)), std::pair(removal, last_finger)}) {
    ASSERT_OK(Try(update));
    EXPECT_NE(EverythingOf(server_).find(trace), std::string::npos);
    EXPECT_EQ(server_.Purge().value().purged_count(), 1);
    EXPECT_EQ(EverythingOf(server_).find(trace), std::string::npos);
  }
}

TEST_F(Data, SavedTablesAreLoadedDerivedAgainAndPurged) {
  const auto tables = [&] { return FilesIn(data_ / "tables", ".sst"); };
  const auto finds_ann = [&] {
    return MatchesIn(server_.Identify(SearchFor(PrintOf(1)))) == std::vector<std::string>{"ann"};
  };
  // One commit makes one table large enough to be saved.
  std::vector<Write> writes;
  Notices notices;
  for (int i = 0; i < 340; ++i) {
    std::vector<v1::Sample> samples(100);
    for (int k = 0; k < 100; ++k) samples[k] = PrintOf(100 * i + k);
    const auto request = Enrolment(i == 0 ? "ann" : std::to_string(i), samples);
    writes.push_back(
        {.gallery = *server_.registry().Find(""),
         .subject_id = request.subject_id(),
         .samples = *server_.registry().samples().Prepare(request.samples(), notices)});
  }
  server_.registry().Commit(std::move(writes));
  Await([&] { return tables().size() == 1; });
  const std::vector<fs::path> saved = tables();
  ASSERT_OK(server_.Start());
  EXPECT_TRUE(finds_ann());
  EXPECT_EQ(tables(), saved);

  server_.Stop();
  const std::string table = Contents(saved[0]);
  Damage(saved, table.substr(table.size() / 2, 64));
  std::atomic<int> errors = 0;
  server_.options.on_table_error = [&errors](const absl::Status&) { ++errors; };
  ASSERT_OK(server_.Start());
  EXPECT_TRUE(finds_ann());
  EXPECT_EQ(errors, 1);

  Await([&] { return tables().size() == 1 && tables() != saved; });
  const fs::path with_ann = tables()[0];
  ASSERT_OK(server_.DeleteSubject(About<v1::DeleteSubjectRequest>("ann")));
  ASSERT_OK(server_.Start());
  EXPECT_FALSE(finds_ann());
  ASSERT_OK(server_.Purge());
  EXPECT_FALSE(fs::exists(with_ann));
  server_.Stop();
}

TEST_F(Data, AKeyHidesEverythingInFilesAndBackups) {
  const Traces traces(server_.registry());
  server_.options.store = {scratch_ / "secret", KeyOf('1')};
  ASSERT_OK(server_.Start());
  ASSERT_OK(server_.Enroll(traces.enrolment()));
  const std::string table(100, 't');
  const auto part = std::as_bytes(std::span(table));
  ASSERT_OK(server_.registry().store().TablesOf(0).Save(99, {&part, 1}));
  std::string all = EverythingOf(server_);
  ASSERT_OK(server_.Backup());
  for (const auto& [file, bytes] : Picture(backups_)) all += bytes;
  EXPECT_THAT(traces.In(all), IsEmpty());
  EXPECT_EQ(all.find(table), std::string::npos);
  ASSERT_OK(server_.Start());
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(PrintOf(1)))), ElementsAre(kSecretId));
}

TEST(Codec, NoticesAnyChangeOfAValueOrItsPlace) {
  const Codec codec(KeyOf('1'), "gallery");
  std::string stored;
  std::string buffer;
  codec.Encode("here", "value", stored);
  EXPECT_EQ(codec.Decode("here", stored, buffer).value(), "value");
  EXPECT_NE(codec.Encode("here", "value", buffer), stored);
  EXPECT_FALSE(codec.Decode("there", stored, buffer).ok());
  EXPECT_FALSE(Codec(KeyOf('1'), "another").Decode("here", stored, buffer).ok());
  for (size_t i = 0; i < stored.size(); ++i) {
    std::string changed = stored;
    changed[i] ^= 1;
    EXPECT_FALSE(codec.Decode("here", changed, buffer).ok());
    EXPECT_FALSE(codec.Decode("here", stored.substr(0, i), buffer).ok());
  }
}

TEST_F(Data, ARefusedDirectoryIsLeftUntouched) {
  const auto expect_refusal = [&](const Store::Options& options, const char* cause) {
    const auto before = Picture(options.data_dir);
    EXPECT_THAT(LocalRegistry::Open({options}), Fails(Code::kFailedPrecondition, cause));
    EXPECT_TRUE(Picture(options.data_dir) == before) << cause;
  };
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)})));
  server_.Stop();
  {
    // A running server would change the files itself.
    const auto held = DirectoryLock::Acquire(data_);
    expect_refusal({data_}, "in use");
  }
  expect_refusal({data_, KeyOf('1')}, "not encrypted");

  ASSERT_OK(Rekey({data_}, {scratch_ / "secret", KeyOf('1')}));
  expect_refusal({scratch_ / "secret"}, "--key-file");
  expect_refusal({scratch_ / "secret", KeyOf('2')}, "wrong key");

  stored::Header header;
  header.set_format_version(kFormatVersion + 1);
  ASSERT_OK(FromRocks(RocksInstance::Open({data_ / "records"}, Mode::kWrite)
                          .value()
                          ->db()
                          .Put({}, kHeaderKey, header.SerializeAsString())));
  expect_refusal({data_}, "newer release");
}

TEST_F(Data, ADamagedRecordStopsTheStart) {
  ASSERT_OK(server_.Enroll(Enrolment(kSecretId, {PrintOf(1)})));
  ASSERT_OK(server_.Start());
  server_.Stop();
  Damage(FilesIn(data_, ".sst"), kSecretId);
  EXPECT_THAT(server_.Start(), Fails(Code::kDataLoss, "damaged"));
  EXPECT_THAT(CheckGallery({data_}).value().damage, Not(IsEmpty()));
}

TEST_F(Data, ADamagedLogIsNotTakenForATornOne) {
  ASSERT_OK(server_.Enroll(Enrolment(kSecretId, {PrintOf(1)})));
  server_.Stop();
  Damage(FilesIn(data_, ".log"), kSecretId);
  EXPECT_THAT(server_.Start(), Fails(Code::kDataLoss, "acknowledged writes"));
}

TEST_F(Data, ADamagedSampleIsNeitherServedNorBackedUp) {
  ASSERT_OK(server_.Enroll(Enrolment("ann", {PrintOf(1)})));
  ASSERT_OK(server_.Start());
  server_.Stop();
  Damage(FilesIn(data_, ".sst"), PrintOf(1).file());
  EXPECT_THAT(CheckGallery({data_}).value().damage, testing::Contains(testing::HasSubstr("ann")));
  ASSERT_OK(server_.Start());
  auto request = About<v1::GetSubjectRequest>("ann");
  request.set_include_samples(true);
  EXPECT_THAT(server_.GetSubject(request), Fails(Code::kDataLoss, "damaged"));
  EXPECT_THAT(server_.Backup(), Fails(Code::kDataLoss, "damaged"));
}

TEST_F(Data, ADamagedSignatureIsDerivedAgain) {
  const v1::Sample sweep = SweepOf(1);
  const std::string signature = server_.registry().samples().Prepare(sweep)->sweep->signature;
  ASSERT_OK(server_.Enroll(Enrolment("ann", {sweep})));
  ASSERT_OK(server_.Start());
  server_.Stop();
  Damage(FilesIn(data_, ".sst"), signature);
  EXPECT_THAT(CheckGallery({data_}).value().derived_damage, Not(IsEmpty()));
  ASSERT_OK(server_.Start());
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(sweep))), ElementsAre("ann"));
}

TEST(DiskFaults, FailTheWriteKeepSearchesGoingAndPass) {
  using Fault = FaultyDisk::Fault;
  for (const Fault fault : {Fault::kFull, Fault::kFailedSync}) {
    const Scratch scratch;
    FaultyDisk disk;
    LocalServer server({{.data_dir = scratch / "data", .env = disk.env()}});
    ASSERT_OK(server.Start());
    ASSERT_OK(server.Enroll(Enrolment("ann", {PrintOf(1)})));
    const auto failure = fault == Fault::kFull ? Fails(Code::kResourceExhausted, "disk is full")
                                               : Fails(Code::kUnavailable, "storage failed");
    disk.Set(fault);
    EXPECT_THAT(server.DeleteSubject(About<v1::DeleteSubjectRequest>("ann")), failure);
    EXPECT_THAT(server.Enroll(Enrolment("bob", {PrintOf(2)})), failure);
    if (fault == Fault::kFull) {
      ASSERT_OK(server.Start());
    }
    EXPECT_THAT(MatchesIn(server.Identify(SearchFor(PrintOf(1)))), ElementsAre("ann"));
    EXPECT_OK(server.Verify(Claim("ann", PrintOf(1))));

    disk.Set(Fault::kNone);
    ASSERT_OK(server.Enroll(Enrolment("eve", {PrintOf(3)})));
    ASSERT_OK(server.Start());
    EXPECT_THAT(server.SubjectIds(), ElementsAre("ann", "eve"));
  }
}

TEST_F(Data, BackupsShareFilesAgeOutAndRestore) {
  ASSERT_OK(server_.BatchEnroll(Strangers(0, 501)));
  // The purge compacts the files, so that no backup catches them before that.
  ASSERT_OK(server_.DeleteSubject(About<v1::DeleteSubjectRequest>("stranger-0")));
  ASSERT_OK(server_.Purge());
  const auto first = server_.Backup();
  ASSERT_OK(first);
  for (const char* id : {"ann", "bob"}) {
    ASSERT_OK(server_.Enroll(Enrolment(id, {PrintOf(id[0])})));
    ASSERT_OK(server_.Backup());
  }
  size_t bytes = 0;
  for (const fs::path& file : FilesIn(backups_, ".sst")) bytes += fs::file_size(file);
  EXPECT_LT(bytes, 1.2 * first->size_bytes());

  const Store::Options restored{scratch_ / "restored"};
  EXPECT_THAT(RestoreBackup(backups_, 1, restored), Fails(Code::kNotFound, "no backup 1"));
  EXPECT_THAT(RestoreBackup(backups_, 2, {restored.data_dir, KeyOf('1')}),
              Fails(Code::kFailedPrecondition, "not encrypted"));
  ASSERT_OK(RestoreBackup(backups_, 2, restored));
  EXPECT_THAT(RestoreBackup(backups_, 3, restored), Fails(Code::kFailedPrecondition, "already"));
  server_.options.store = restored;
  ASSERT_OK(server_.Start());
  EXPECT_THAT(MatchesIn(server_.Identify(SearchFor(PrintOf('a')))), ElementsAre("ann"));
  EXPECT_EQ(server_.GetStats()->subject_count(), 501);
  // Its files now take numbers that those of backup 3 have.
  ASSERT_OK(server_.Enroll(Enrolment("eve", {PrintOf('e')})));
  ASSERT_OK(server_.Backup());
  server_.options.store = {scratch_ / "again"};
  ASSERT_OK(RestoreBackup(backups_, std::nullopt, server_.options.store));
  ASSERT_OK(server_.Start());
  EXPECT_EQ(server_.SubjectIds().back(), "eve");

  server_.options.store = {scratch_ / "another"};
  ASSERT_OK(server_.Start());
  EXPECT_THAT(server_.Backup(), Fails(Code::kFailedPrecondition, "another gallery"));
  Damage(FilesIn(backups_, ".sst"), "stranger-250");
  EXPECT_THAT(RestoreBackup(backups_, 4, {scratch_ / "damaged"}),
              Fails(Code::kDataLoss, "damaged"));
  EXPECT_FALSE(fs::exists(scratch_ / "damaged" / "records"));
}

}  // namespace
}  // namespace whorl::test
