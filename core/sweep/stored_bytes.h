#ifndef WHORL_CORE_SWEEP_STORED_BYTES_H_
#define WHORL_CORE_SWEEP_STORED_BYTES_H_

#include <cstdint>
#include <cstring>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

// The layout of signatures and features: structs without padding and counted arrays of them, as
// they lie in memory. They are derived data, so a change of layout needs only a new version.

namespace whorl {

template <typename T>
  requires std::has_unique_object_representations_v<T>
void Put(const T& value, std::string& bytes) {
  bytes.append(reinterpret_cast<const char*>(&value), sizeof value);
}

template <typename T>
  requires std::has_unique_object_representations_v<T>
void Put(const std::vector<T>& values, std::string& bytes) {
  Put(static_cast<uint32_t>(values.size()), bytes);
  bytes.append(reinterpret_cast<const char*>(values.data()), values.size() * sizeof(T));
}

// Each Take consumes what Put wrote from the front of `bytes`, or returns false.
template <typename T>
[[nodiscard]] bool Take(std::string_view& bytes, T& value) {
  if (bytes.size() < sizeof value) return false;
  bytes.copy(reinterpret_cast<char*>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

template <typename T>
[[nodiscard]] bool Take(std::string_view& bytes, std::vector<T>& values) {
  uint32_t count = 0;
  if (!Take(bytes, count) || count > bytes.size() / sizeof(T)) return false;
  values.resize(count);
  bytes.remove_prefix(bytes.copy(reinterpret_cast<char*>(values.data()), count * sizeof(T)));
  return true;
}

}  // namespace whorl

#endif  // WHORL_CORE_SWEEP_STORED_BYTES_H_
