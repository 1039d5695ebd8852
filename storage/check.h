#ifndef WHORL_STORAGE_CHECK_H_
#define WHORL_STORAGE_CHECK_H_

#include <cstddef>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "absl/status/statusor.h"
#include "storage/codec.h"
#include "storage/store.h"

namespace whorl {

struct CheckReport {
  size_t subjects = 0;
  size_t samples = 0;
  // What is lost or wrong, in words. Empty for a sound gallery.
  std::vector<std::string> damage;
  // Likewise for what can be derived again.
  std::vector<std::string> derived_damage;
};

// Reads every value of a gallery that no server holds, and changes nothing. Fails as Store::Open
// does if the gallery cannot be opened at all.
absl::StatusOr<CheckReport> CheckGallery(const Store::Options& options);

// The same for a bare database, which the caller has to itself.
absl::StatusOr<CheckReport> CheckRecords(const std::filesystem::path& records,
                                         const std::optional<Key>& key);

}  // namespace whorl

#endif  // WHORL_STORAGE_CHECK_H_
