#ifndef WHORL_CORE_FORMATS_TRANSACTION_H_
#define WHORL_CORE_FORMATS_TRANSACTION_H_

#include <cstddef>
#include <string_view>

#include "absl/status/statusor.h"
#include "core/formats/record.h"

// ANSI/NIST-ITL transactions in the traditional encoding: .an2, .eft and .nist files.

namespace whorl {

inline constexpr size_t kMaxRecordsInTransaction = 1000;

bool IsTransaction(std::string_view file);

// Takes text from Type-2 records, images from Type-4 and Type-14, and minutiae from Type-9. Other
// records, and those of these that cannot be used, get a notice.
absl::StatusOr<Record> ReadTransaction(std::string_view file);

}  // namespace whorl

#endif  // WHORL_CORE_FORMATS_TRANSACTION_H_
