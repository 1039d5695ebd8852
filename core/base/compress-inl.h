// Highway includes this once for each target, so the guard toggles.
#if defined(WHORL_CORE_BASE_COMPRESS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef WHORL_CORE_BASE_COMPRESS_INL_H_
#undef WHORL_CORE_BASE_COMPRESS_INL_H_
#else
#define WHORL_CORE_BASE_COMPRESS_INL_H_
#endif

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>

#include "hwy/highway.h"

HWY_BEFORE_NAMESPACE();
namespace whorl::HWY_NAMESPACE {

// For each mask of up to eight lanes, the numbers of the lanes that are set.
alignas(32) inline constexpr auto kSetLanes = [] {
  std::array<std::array<int32_t, 8>, 256> table{};
  for (unsigned mask = 0; mask < table.size(); ++mask) {
    for (unsigned rest = mask, k = 0; rest != 0; rest &= rest - 1) {
      table[mask][k++] = std::countr_zero(rest);
    }
  }
  return table;
}();

// Writes a whole vector of 32-bit lanes, with the chosen ones first, and returns how many those
// are. For CPUs without such an instruction, Highway 1.0 copies its table to the stack on every
// call, which takes ten times as long as the rest.
template <typename Tag>
HWY_INLINE size_t StoreChosen(Tag tag, hwy::HWY_NAMESPACE::Vec<Tag> values,
                              hwy::HWY_NAMESPACE::Mask<Tag> chosen,
                              hwy::HWY_NAMESPACE::TFromD<Tag>* out) {
  namespace hn = hwy::HWY_NAMESPACE;
  if constexpr (hn::MaxLanes(Tag()) > 8) {
    hn::StoreU(hn::Compress(values, chosen), tag, out);
  } else {
    std::array<uint8_t, 8> mask;
    hn::StoreMaskBits(tag, chosen, mask.data());
    const auto order = hn::SetTableIndices(tag, kSetLanes[mask[0]].data());
    hn::StoreU(hn::TableLookupLanes(values, order), tag, out);
  }
  return hn::CountTrue(tag, chosen);
}

}  // namespace whorl::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
