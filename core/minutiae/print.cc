#include "core/minutiae/print.h"

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"
#include "core/minutiae/centre.h"

namespace whorl {
namespace {

static_assert(std::endian::native == std::endian::little);

// Maps one coordinate of every minutia to its packed value.
class Axis {
 public:
  static absl::StatusOr<Axis> Of(std::span<const Minutia> minutiae, float Minutia::* coordinate) {
    const auto [low, high] = std::ranges::minmax_element(minutiae, {}, coordinate);
    const float span = (*high).*coordinate - (*low).*coordinate;
    if (span > kMaxPrintSpan) {
      return absl::InvalidArgumentError(
          "the minutiae span more than 10 cm, which no finger does; check the coordinates and the "
          "resolution");
    }
    return Axis(CentreOf(minutiae, coordinate));
  }

  uint32_t Pack(float value) const { return std::lrint(value - centre_) + PackedMinutia::kCentre; }

 private:
  explicit Axis(float centre) : centre_(centre) {}

  float centre_;
};

// Whether they differ in nothing but type.
bool IsRepeat(PackedMinutia a, PackedMinutia b) { return (a.bits ^ b.bits) << 2 == 0; }

}  // namespace

absl::StatusOr<Print> Print::Create(std::span<const Minutia> minutiae) {
  if (minutiae.size() < kMinMinutiae || minutiae.size() > kMaxMinutiae) {
    return absl::InvalidArgumentError(absl::StrCat(
        minutiae.size() < kMinMinutiae ? "too few" : "too many", " minutiae: ", minutiae.size(),
        ", where a print needs ", kMinMinutiae, " to ", kMaxMinutiae));
  }
  for (size_t i = 0; i < minutiae.size(); ++i) {
    const Minutia& minutia = minutiae[i];
    if (!std::isfinite(minutia.x) || !std::isfinite(minutia.y) ||
        !std::isfinite(minutia.direction)) {
      return absl::InvalidArgumentError(
          absl::StrCat("minutia ", i + 1, " has a coordinate or angle that is NaN or infinite"));
    }
  }
  WHORL_ASSIGN_OR_RETURN(const Axis x, Axis::Of(minutiae, &Minutia::x));
  WHORL_ASSIGN_OR_RETURN(const Axis y, Axis::Of(minutiae, &Minutia::y));

  std::vector<PackedMinutia> packed;
  packed.reserve(minutiae.size());
  for (const Minutia& minutia : minutiae) {
    const auto steps = static_cast<uint8_t>(
        std::lrint(WrapAngle(minutia.direction) / PackedMinutia::kRadiansPerStep));
    packed.push_back({x.Pack(minutia.x) | y.Pack(minutia.y) << PackedMinutia::kYShift |
                      uint32_t{steps} << PackedMinutia::kDirectionShift |
                      static_cast<uint32_t>(minutia.type) << PackedMinutia::kTypeShift});
  }
  // The rotation sorts by type last, which brings repeats together whatever their types.
  std::ranges::sort(packed, {}, [](PackedMinutia minutia) { return std::rotl(minutia.bits, 2); });
  packed.erase(std::ranges::unique(packed, IsRepeat).begin(), packed.end());
  if (packed.size() < kMinDistinctMinutiae) {
    return absl::InvalidArgumentError(absl::StrCat("too few minutiae: only ", packed.size(),
                                                   " of the ", minutiae.size(),
                                                   " listed are distinct"));
  }
  return Print(std::move(packed));
}

absl::StatusOr<Print> Print::FromBytes(std::string_view bytes) {
  const size_t count = bytes.size() / sizeof(PackedMinutia);
  if (bytes.size() % sizeof(PackedMinutia) != 0 || count < kMinDistinctMinutiae ||
      count > kMaxMinutiae) {
    return absl::DataLossError(absl::StrCat("a stored print has ", bytes.size(), " bytes"));
  }
  std::vector<PackedMinutia> packed(count);
  std::memcpy(packed.data(), bytes.data(), bytes.size());
  return Print(std::move(packed));
}

std::string_view Print::bytes() const {
  return {reinterpret_cast<const char*>(minutiae_.data()), view().size_bytes()};
}

std::vector<Minutia> Print::Unpack() const {
  std::vector<Minutia> unpacked(minutiae_.size());
  std::ranges::transform(minutiae_, unpacked.begin(), &PackedMinutia::Unpack);
  return unpacked;
}

}  // namespace whorl
