// Kills and power cuts under concurrent writes. long.sh runs many more rounds.

#include <spawn.h>
#include <sys/wait.h>

#include <csignal>
#include <fstream>
#include <iostream>
#include <latch>
#include <thread>

#include "clients/cpp/client.h"
#include "storage/check.h"
#include "tests/server/faulty_disk.h"
#include "tests/server/writer.h"

namespace whorl::test {
namespace {

constexpr int kWriters = 4;
constexpr int kSubjectsEach = 4;
constexpr int kStrangers = 300;

// Writers that go on until the server fails, beside purges that keep its files changing.
class Workload {
 public:
  explicit Workload(uint64_t seed) {
    for (int i = 0; i < kWriters; ++i) writers_.emplace_back(i, kSubjectsEach, seed);
  }

  // Returns once `disrupt` has, and every writer has met an error.
  template <typename Server>
  void RunUntilFailure(const Server& server, bool with_purges, const auto& disrupt) {
    std::latch started(kWriters);
    std::vector<std::jthread> threads;
    for (Writer& writer : writers_) {
      threads.emplace_back([&] {
        absl::Status status = writer.Step(server);
        started.count_down();
        while (status.ok()) status = writer.Step(server);
        EXPECT_EQ(status.code(), Code::kUnavailable) << status;
      });
    }
    if (with_purges) {
      threads.emplace_back([&](const std::stop_token& stop) {
        while (!stop.stop_requested() && server.Purge().ok()) absl::SleepFor(absl::Milliseconds(1));
      });
    }
    started.wait();
    disrupt();
  }

  template <typename Server>
  void Check(const Server& server) {
    size_t subjects = kStrangers;
    size_t prints = kStrangers;
    for (Writer& writer : writers_) {
      writer.Reconcile(server);
      writer.CheckAll(server);
      writer.CountInto(subjects, prints);
    }
    const auto stats = server.GetStats();
    ASSERT_OK(stats);
    EXPECT_EQ(stats->subject_count(), subjects);
    EXPECT_EQ(stats->print_count(), prints);
  }

  void Report(int rounds) const {
    int writes = 0;
    int applied = 0;
    for (const Writer& writer : writers_) {
      writes += writer.writes();
      applied += writer.applied_in_doubt();
    }
    std::cout << rounds << " rounds, " << writes << " writes; " << applied
              << " were stored but not acknowledged\n";
  }

 private:
  std::vector<Writer> writers_;
};

// The real whorld, on a socket in its own folder.
class Daemon {
 public:
  Daemon(const Scratch& scratch, const fs::path& key_file)
      : address_("unix:" + (scratch / "socket").string()) {
    std::vector<std::string> words = {WHORLD, "--data-dir=" + (scratch / "data").string(),
                                      "--key-file=" + key_file.string(), "--listen=" + address_,
                                      "--log-level=warning"};
    std::vector<char*> arguments(words.size() + 1);
    std::ranges::transform(words, arguments.begin(), [](std::string& word) { return word.data(); });
    char* no_environment = nullptr;
    EXPECT_EQ(posix_spawn(&process_, WHORLD, nullptr, nullptr, arguments.data(), &no_environment),
              0);
  }
  ~Daemon() { Kill(); }

  void Kill() {
    if (process_ <= 0) return;
    kill(process_, SIGKILL);
    int status = 0;
    waitpid(std::exchange(process_, 0), &status, 0);
    EXPECT_TRUE(WIFSIGNALED(status) && WTERMSIG(status) == SIGKILL) << "it had ended: " << status;
  }

  absl::StatusOr<Client> Connect() const {
    const absl::Time deadline = absl::Now() + absl::Minutes(2);
    while (true) {
      absl::StatusOr<Client> client = Client::Connect(
          {.address = address_, .transport = Transport::kPlaintext, .retry_window = {}});
      absl::Status status = client.ok() ? client->GetStats().status() : client.status();
      if (status.ok()) return client;
      if (absl::Now() > deadline) return status;
      absl::SleepFor(absl::Milliseconds(10));
    }
  }

 private:
  const std::string address_;
  pid_t process_ = 0;
};

void ExpectSound(const Store::Options& options) {
  const auto report = CheckGallery(options);
  ASSERT_OK(report);
  EXPECT_THAT(report->damage, testing::IsEmpty());
  EXPECT_THAT(report->derived_damage, testing::IsEmpty());
}

TEST(Crashes, KillsLoseNothingAcknowledgedAndHalveNothing) {
  const int rounds = Rounds("WHORL_KILLS", 6);
  const int seed = Rounds("WHORL_SEED", 1);
  const Scratch scratch;
  const std::string key(64, 'a');
  std::ofstream(scratch / "key") << key;
  Random random(seed);
  Workload workload(seed);
  for (int round = 0; round <= rounds && !HasFailure(); ++round) {
    SCOPED_TRACE(absl::StrCat("after kill ", round));
    if (random.Chance(0.25F)) {  // One more, during recovery.
      const Daemon starting(scratch, scratch / "key");
      absl::SleepFor(absl::Milliseconds(random.Uniform(0, 150)));
    }
    Daemon daemon(scratch, scratch / "key");
    const absl::StatusOr<Client> client = daemon.Connect();
    ASSERT_OK(client);
    if (round == 0) {
      ASSERT_OK(client->BatchEnroll(Strangers(0, kStrangers)));
    }
    workload.Check(*client);
    if (round == rounds) break;
    workload.RunUntilFailure(*client, random.Chance(0.5F), [&] {
      absl::SleepFor(absl::Milliseconds(random.Uniform(0, 100)));
      daemon.Kill();
    });
  }
  workload.Report(rounds);
  ExpectSound({scratch / "data", *Key::Parse(key)});
}

TEST(Crashes, PowerCutsLoseNothingAcknowledgedAndHalveNothing) {
  const int rounds = Rounds("WHORL_POWER_CUTS", 12);
  const int seed = Rounds("WHORL_SEED", 1);
  const Scratch scratch;
  Random random(seed);
  FaultyDisk disk;
  const LocalRegistry::Options options = {{.data_dir = scratch / "data", .env = disk.env()}};
  LocalServer server(options);
  ASSERT_OK(server.Start());
  ASSERT_OK(server.BatchEnroll(Strangers(0, kStrangers)));
  Workload workload(seed);
  for (int round = 1; round <= rounds && !HasFailure(); ++round) {
    SCOPED_TRACE(absl::StrCat("after cut ", round));
    disk.CutPowerAfter(random.Below(300));
    workload.RunUntilFailure(server, random.Chance(0.5F), [&] {
      while (disk.has_power()) absl::SleepFor(absl::Milliseconds(1));
    });
    server.Stop();
    disk.Reboot(random);
    if (random.Chance(0.25F)) {  // One more, during recovery.
      disk.CutPowerAfter(random.Below(30));
      server.Start().IgnoreError();
      server.Stop();
      disk.Reboot(random);
    }
    ASSERT_OK(server.Start());
    workload.Check(server);
  }
  workload.Report(rounds);
  std::cout << disk.bytes_lost() << " unsynced bytes were dropped\n";
  EXPECT_GT(disk.bytes_lost(), 0);
  server.Stop();
  ExpectSound({scratch / "data"});
}

}  // namespace
}  // namespace whorl::test
