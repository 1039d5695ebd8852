// Debian's Abseil is built without TSan, which then cannot see its locks and takes all that they
// guard for a race. The linker's --wrap sends Whorl's calls through these functions, which tell it.

#include <sanitizer/tsan_interface.h>

#include "absl/synchronization/mutex.h"
#include "absl/synchronization/notification.h"

// Declares `real`, the library's member function with this mangled name, and starts its wrapper.
// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are declarations.
#define WRAP(symbol, Result, real, ...)                    \
  Result real(__VA_ARGS__) asm("__real_" symbol);          \
  Result real##Wrapper(__VA_ARGS__) asm("__wrap_" symbol); \
  Result real##Wrapper(__VA_ARGS__)
// NOLINTEND(bugprone-macro-parentheses)

namespace whorl::tsan {
namespace {

using absl::Condition;
using absl::Mutex;
using absl::Notification;

void Locking(Mutex* mutex, unsigned flags, const auto& lock) {
  __tsan_mutex_pre_lock(mutex, flags);
  lock();
  __tsan_mutex_post_lock(mutex, flags, 0);
}

void Unlocking(Mutex* mutex, unsigned flags, const auto& unlock) {
  __tsan_mutex_pre_unlock(mutex, flags);
  unlock();
  __tsan_mutex_post_unlock(mutex, flags);
}

// For a call that lets go of an exclusive lock while it waits.
void Waiting(Mutex* mutex, const auto& wait) {
  Unlocking(mutex, 0, [] {});
  Locking(mutex, 0, wait);
}

}  // namespace

WRAP("_ZN4absl7debian35Mutex4LockEv", void, Lock, Mutex* mutex) {
  Locking(mutex, 0, [&] { Lock(mutex); });
}

WRAP("_ZN4absl7debian35Mutex8LockWhenERKNS0_9ConditionE", void, LockWhen, Mutex* mutex,
     const Condition& condition) {
  Locking(mutex, 0, [&] { LockWhen(mutex, condition); });
}

WRAP("_ZN4absl7debian35Mutex7TryLockEv", bool, TryLock, Mutex* mutex) {
  if (!TryLock(mutex)) return false;
  Locking(mutex, __tsan_mutex_try_lock, [] {});
  return true;
}

WRAP("_ZN4absl7debian35Mutex6UnlockEv", void, Unlock, Mutex* mutex) {
  Unlocking(mutex, 0, [&] { Unlock(mutex); });
}

WRAP("_ZN4absl7debian35Mutex10ReaderLockEv", void, ReaderLock, Mutex* mutex) {
  Locking(mutex, __tsan_mutex_read_lock, [&] { ReaderLock(mutex); });
}

WRAP("_ZN4absl7debian35Mutex12ReaderUnlockEv", void, ReaderUnlock, Mutex* mutex) {
  Unlocking(mutex, __tsan_mutex_read_lock, [&] { ReaderUnlock(mutex); });
}

WRAP("_ZN4absl7debian35Mutex5AwaitERKNS0_9ConditionE", void, Await, Mutex* mutex,
     const Condition& condition) {
  Waiting(mutex, [&] { Await(mutex, condition); });
}

WRAP("_ZN4absl7debian37CondVar4WaitEPNS0_5MutexE", void, Wait, absl::CondVar* changed,
     Mutex* mutex) {
  Waiting(mutex, [&] { Wait(changed, mutex); });
}

WRAP("_ZN4absl7debian35MutexD1Ev", void, Destroy, Mutex* mutex) {
  __tsan_mutex_destroy(mutex, 0);
  Destroy(mutex);
}

WRAP("_ZN4absl7debian312Notification6NotifyEv", void, Notify, Notification* notification) {
  __tsan_release(notification);
  Notify(notification);
}

WRAP("_ZNK4absl7debian312Notification19WaitForNotificationEv", void, AwaitNotice,
     Notification* notification) {
  AwaitNotice(notification);
  __tsan_acquire(notification);
}

WRAP("_ZNK4absl7debian312Notification30WaitForNotificationWithTimeoutENS0_8DurationE", bool,
     AwaitNoticeFor, Notification* notification, absl::Duration timeout) {
  const bool notified = AwaitNoticeFor(notification, timeout);
  if (notified) __tsan_acquire(notification);
  return notified;
}

}  // namespace whorl::tsan
