#include <fcntl.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <iostream>

#include "absl/cleanup/cleanup.h"
#include "absl/strings/ascii.h"
#include "absl/strings/escaping.h"
#include "absl/strings/match.h"
#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clients/cli/command.h"
#include "clients/cli/files.h"
#include "clients/cli/record_flags.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

using Bits256 = std::array<unsigned char, 32>;

std::string Hex(const Bits256& bits) {
  return absl::BytesToHexString({reinterpret_cast<const char*>(bits.data()), bits.size()});
}

absl::StatusOr<std::string> NewToken() {
  Bits256 secret;
  if (RAND_priv_bytes(secret.data(), secret.size()) != 1) {
    return absl::InternalError("there is no source of random numbers");
  }
  return "whorl_" + Hex(secret);
}

std::string HashOf(const std::string& token) {
  Bits256 digest;
  SHA256(reinterpret_cast<const unsigned char*>(token.data()), token.size(), digest.data());
  return "sha256:" + Hex(digest);
}

bool IsName(const std::string& name, std::string_view marks) {
  return !name.empty() && name.size() <= 64 && std::ranges::all_of(name, [marks](char character) {
    return absl::ascii_isalnum(character) || marks.contains(character);
  });
}

// In one write, since the server may read the file at any moment.
absl::Status AppendLine(const std::string& path, std::string line) {
  const int file = open(path.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0640);
  if (file < 0) return SystemError(path);
  const absl::Cleanup closer = [file] { close(file); };
  WHORL_ASSIGN_OR_RETURN(const std::string before, ReadFile(path));
  line = absl::StrCat(before.empty() || before.ends_with('\n') ? "" : "\n", line, "\n");
  const bool written =
      write(file, line.data(), line.size()) == std::ssize(line) && fsync(file) == 0;
  return written ? absl::OkStatus() : SystemError(path);
}

// A shell's `> alice.token` makes a file that everyone may read.
void KeepOutputPrivate() {
  struct stat output{};
  if (fstat(STDOUT_FILENO, &output) == 0 && S_ISREG(output.st_mode)) fchmod(STDOUT_FILENO, 0600);
}

class TokenCommand : public Command {
  Usage Describe() override {
    return {
        .name = "token create",
        .summary = "Make a caller's token, and the line that admits it",
        .details =
            "The token goes to standard output and is kept nowhere: the server's access file "
            "holds\n"
            "only its hash. A running server sees the new line within a second. To revoke the\n"
            "token, delete the line.",
        .examples =
            {"whorl token create alice --roles enroll,search --access-file /etc/whorl/access "
             "> alice.token",
             "whorl token create root --roles all --gallery '*'"},
        .flags = {{"NAME", &name_, "What the audit log will call the caller", /*required=*/true},
                  {.names = "--roles",
                   .target = &roles_,
                   .help = "What the caller may do",
                   .required = true,
                   .choices = {"search", "candidates", "exhaustive", "enroll", "change", "read",
                               "adjudicate", "admin", "all"}},
                  {"-g,--gallery", &galleries_,
                   "Where, with commas, if not in the default gallery; * for all"},
                  {.names = "--rate-limit",
                   .target = &calls_per_second_,
                   .help = "Calls a second, in place of the server's limit",
                   .range = {{0.001, 100'000}}},
                  {"--access-file", &access_file_, "Append the line here instead of showing it"}}};
  }

  absl::StatusOr<Exit> Run() override {
    if (!IsName(name_, "._@-")) {
      return absl::InvalidArgumentError("a name has 1 to 64 letters, digits or any of . _ @ -");
    }
    WHORL_ASSIGN_OR_RETURN(const std::string token, NewToken());
    std::string line = absl::StrCat(name_, " ", HashOf(token));
    const std::vector<std::string> galleries = SplitList(galleries_);
    if (galleries.empty()) absl::StrAppend(&line, " ", absl::StrJoin(roles_, ","));
    for (const std::string& gallery : galleries) {
      if (gallery != "*" && !IsName(gallery, "_-")) {
        return absl::InvalidArgumentError("a gallery's name has 1 to 64 letters, digits, - or _");
      }
      absl::StrAppend(&line, " ", gallery, ":", absl::StrJoin(roles_, ","));
    }
    if (calls_per_second_) absl::StrAppend(&line, " ", *calls_per_second_);
    if (access_file_) {
      WHORL_RETURN_IF_ERROR(AppendLine(*access_file_, line));
    } else {
      std::cerr << "Add this line to the server's access file:\n" << line << '\n';
    }
    KeepOutputPrivate();
    std::cout << token << '\n';
    return Exit::kSuccess;
  }

  std::string name_;
  std::vector<std::string> roles_;
  std::string galleries_;
  std::optional<double> calls_per_second_;
  std::optional<std::string> access_file_;
};

const Registration<TokenCommand> registration;

}  // namespace
}  // namespace whorl::cli
