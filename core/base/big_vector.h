#ifndef WHORL_CORE_BASE_BIG_VECTOR_H_
#define WHORL_CORE_BASE_BIG_VECTOR_H_

#include <cstddef>
#include <new>
#include <vector>

namespace whorl {

void* AllocatePages(size_t bytes);
void FreePages(void* memory, size_t bytes);

// Takes large arrays straight from the kernel. They get huge pages, which random reads need, and
// the memory of a freed one leaves the process at once instead of staying with malloc.
template <typename T>
struct PageAllocator {
  using value_type = T;

  PageAllocator() = default;
  template <typename U>
  explicit PageAllocator(const PageAllocator<U>& /*other*/) {}

  T* allocate(size_t count) { return static_cast<T*>(AllocatePages(count * sizeof(T))); }
  void deallocate(T* memory, size_t count) { FreePages(memory, count * sizeof(T)); }

  // Makes resize() leave new elements uninitialised.
  void construct(T* place) { new (place) T; }

  friend bool operator==(PageAllocator, PageAllocator) = default;
};

// For arrays of plain values that may be megabytes long. resize(n) does not zero them.
template <typename T>
using BigVector = std::vector<T, PageAllocator<T>>;

}  // namespace whorl

#endif  // WHORL_CORE_BASE_BIG_VECTOR_H_
