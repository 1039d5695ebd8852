#ifndef WHORL_CORE_MINUTIAE_PRINT_LIST_H_
#define WHORL_CORE_MINUTIAE_PRINT_LIST_H_

#include <algorithm>
#include <cstddef>
#include <cstdint>

#include "core/base/big_vector.h"
#include "core/minutiae/print.h"

namespace whorl {

// Many prints, back to back in one array.
class PrintList {
 public:
  void Reserve(size_t prints, size_t minutiae) {
    starts_.reserve(prints + 1);
    minutiae_.reserve(minutiae);
  }

  void Append(PrintView print) {
    const size_t start = minutiae_.size();
    minutiae_.resize(start + print.size());
    std::ranges::copy(print, minutiae_.data() + start);
    starts_.push_back(minutiae_.size());
  }

  PrintView operator[](size_t index) const {
    return {minutiae_.data() + starts_[index], starts_[index + 1] - starts_[index]};
  }

  size_t size() const { return starts_.size() - 1; }
  // Numbers the minutiae of all prints from 0: the first of this print's.
  size_t first_minutia(size_t index) const { return starts_[index]; }
  size_t minutia_count() const { return minutiae_.size(); }
  size_t memory_bytes() const {
    return starts_.size() * sizeof(uint32_t) + minutiae_.size() * sizeof(PackedMinutia);
  }

 private:
  BigVector<uint32_t> starts_ = {0};
  BigVector<PackedMinutia> minutiae_;
};

}  // namespace whorl

#endif  // WHORL_CORE_MINUTIAE_PRINT_LIST_H_
