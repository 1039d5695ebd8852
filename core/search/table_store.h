#ifndef WHORL_CORE_SEARCH_TABLE_STORE_H_
#define WHORL_CORE_SEARCH_TABLE_STORE_H_

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "absl/status/status.h"
#include "absl/status/statusor.h"

namespace whorl {

// Where a Catalog keeps its larger index tables between runs. A table is a few arrays of bytes, up
// to about 100 MB with the default index and 1 GB with the others. All of it can be derived again,
// so saving need not be synced; but Load must give what was saved, or an error. Thread-safe.
class TableStore {
 public:
  struct Table {
    uint64_t id;
    std::vector<size_t> part_bytes;
  };

  virtual ~TableStore() = default;

  // The tables that were saved whole.
  virtual absl::StatusOr<std::vector<Table>> List() = 0;
  // `id` is not in use.
  virtual absl::Status Save(uint64_t id, std::span<const std::span<const std::byte>> parts) = 0;
  // `out` has the part's size.
  virtual absl::Status Load(uint64_t id, size_t part, std::span<std::byte> out) = 0;
  virtual absl::Status Erase(uint64_t id) = 0;
};

}  // namespace whorl

#endif  // WHORL_CORE_SEARCH_TABLE_STORE_H_
