#include "server/gallery/gallery.h"

#include <algorithm>
#include <utility>

#include "absl/strings/ascii.h"

namespace whorl {
namespace {

constexpr size_t kMaxNameBytes = 64;

bool IsNameCharacter(char character) {
  return absl::ascii_islower(character) || absl::ascii_isdigit(character) || character == '-' ||
         character == '_';
}

}  // namespace

Gallery::Stats& Gallery::Stats::operator+=(const Stats& more) {
  subjects += more.subjects;
  prints += more.prints;
  sweeps += more.sweeps;
  memory_bytes += more.memory_bytes;
  return *this;
}

Gallery::Gallery(const GalleryRecord& record, TableFiles tables)
    : number_(record.number),
      name_(record.name),
      tables_(std::move(tables)),
      settings_(record.settings) {}

GallerySettings Gallery::settings() const {
  const absl::ReaderMutexLock lock(&settings_mutex_);
  return settings_;
}

Gallery::Stats Gallery::stats() const {
  const Catalog::Stats prints = prints_->stats();
  const SweepCatalog::Stats sweeps = sweeps_.stats();
  return {ids_.size(), prints.fingers, sweeps.sweeps, prints.memory_bytes + sweeps.memory_bytes};
}

absl::Status CheckGalleryName(const std::string& name) {
  if (!name.empty() && name.size() <= kMaxNameBytes && std::ranges::all_of(name, IsNameCharacter)) {
    return absl::OkStatus();
  }
  return absl::InvalidArgumentError(
      "a gallery's name has 1 to 64 small letters, digits, hyphens or underscores");
}

}  // namespace whorl
