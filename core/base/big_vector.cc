#include "core/base/big_vector.h"

#include <sys/mman.h>

#include <cstdint>

namespace whorl {
namespace {

constexpr size_t kSmallestMapping = 256 << 10;
constexpr size_t kPage = 64 << 10;  // A multiple of the page size on every supported CPU.
constexpr size_t kHugePage = 2 << 20;

size_t RoundUp(size_t value, size_t unit) { return (value + unit - 1) / unit * unit; }

}  // namespace

void* AllocatePages(size_t bytes) {
  if (bytes < kSmallestMapping) return ::operator new(bytes);
  // Maps a huge page too much, and trims it so that the array starts on a boundary of one.
  bytes = RoundUp(bytes, kPage);
  void* const mapped =
      mmap(nullptr, bytes + kHugePage, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) throw std::bad_alloc();
  const auto address = reinterpret_cast<uintptr_t>(mapped);
  const size_t lead = RoundUp(address, kHugePage) - address;
  std::byte* const start = static_cast<std::byte*>(mapped) + lead;
  if (lead > 0) munmap(mapped, lead);
  munmap(start + bytes, kHugePage - lead);
  madvise(start, bytes, MADV_HUGEPAGE);
  return start;
}

void FreePages(void* memory, size_t bytes) {
  if (bytes < kSmallestMapping) return ::operator delete(memory);
  munmap(memory, RoundUp(bytes, kPage));
}

}  // namespace whorl
