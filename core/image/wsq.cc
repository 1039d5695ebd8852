#include "core/image/wsq.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <optional>

#include "core/base/status_macros.h"
#include "core/formats/big_endian.h"
#include "core/formats/record_parts.h"
#include "core/image/wsq_entropy.h"
#include "core/image/wsq_subbands.h"

namespace whorl {
namespace wsq {
namespace {

enum Marker : uint32_t {
  kStartOfImage = 0xffa0,
  kEndOfImage,
  kFrame,
  kBlock,
  kTransformTable,
  kQuantisationTable,
  kHuffmanTables,
  kRestartInterval,
  kComment,
  kFirstRestart = 0xffb0,
  kLastRestart = 0xffb7,
};

constexpr uint32_t kMaxTaps = 32;
// An image needs about ten. Each may cost a Huffman table's construction.
constexpr int kMaxTablesAndSegments = 1000;

// A decimal exponent, and then an integer of `bytes`.
float ReadDecimal(BigEndianReader& reader, size_t bytes) {
  const double divisor = std::pow(10.0, reader.Unsigned(1));
  return static_cast<float>(reader.Unsigned(bytes) / divisor);
}

struct Quantiser {
  // The widths of its bins, and of the one around zero. A subband without bins is not coded.
  float bin, zero_bin;
};

class Decoder {
 public:
  explicit Decoder(std::string_view bytes) : rest_(bytes) {}

  absl::StatusOr<ImageSize> Size() && {
    WHORL_RETURN_IF_ERROR(ReadThrough(kFrame));
    if (subbands_.empty()) return Invalid("it has no frame");
    return ImageSize{image_.width, image_.height};
  }

  absl::StatusOr<GreyImage> Decode() && {
    WHORL_RETURN_IF_ERROR(ReadThrough(kEndOfImage));
    if (quantised_.empty() || !filters_) return Invalid("it lacks its filters or its coded data");
    if (decoded_ < quantised_.size()) return Invalid("it codes fewer values than the image has");

    std::vector<float> values = Dequantise();
    quantised_ = {};
    Synthesise(*filters_, image_.width, image_.height, values);
    image_.pixels.resize(values.size());
    std::ranges::transform(
        values, image_.pixels.begin(), [scale = scale_, shift = shift_ + 0.5F](float value) {
          // In this order NaN, which absurd filters can give, becomes 0.
          return static_cast<uint8_t>(std::min(255.0F, std::max(0.0F, value * scale + shift)));
        });
    return std::move(image_);
  }

 private:
  absl::Status ReadThrough(Marker last) {
    if (TakeMarker() != kStartOfImage) return Invalid("it lacks the signature");
    for (uint32_t marker = TakeMarker(); marker != kEndOfImage; marker = TakeMarker()) {
      BigEndianReader reader(rest_);
      BigEndianReader segment(reader.Bytes(size_t{reader.Unsigned(2)} - 2));
      if (reader.overran()) return Invalid("it is cut short");
      rest_ = reader.Bytes(reader.remaining());
      if (++parts_ > kMaxTablesAndSegments) return Invalid("it has too many segments");
      WHORL_RETURN_IF_ERROR(ReadSegment(marker, segment));
      if (segment.overran()) return Invalid("a segment is shorter than its fields");
      if (marker == last) break;
    }
    return absl::OkStatus();
  }

  uint32_t TakeMarker() {
    while (rest_.starts_with("\xff\xff")) rest_.remove_prefix(1);  // Fill bytes.
    BigEndianReader reader(rest_);
    const uint32_t marker = reader.Unsigned(2);
    rest_ = reader.Bytes(reader.remaining());
    return marker;
  }

  absl::Status ReadSegment(uint32_t marker, BigEndianReader& segment) {
    switch (marker) {
      case kFrame:
        return ReadFrame(segment);
      case kBlock:
        return ReadBlock(segment.Unsigned(1));
      case kTransformTable:
        return ReadFilters(segment);
      case kQuantisationTable:
        return ReadQuantisers(segment);
      case kHuffmanTables:
        return ReadHuffmanTables(segment);
      case kComment:
        ReadComment(segment.Bytes(segment.remaining()));
        return absl::OkStatus();
      case kRestartInterval:
        return absl::OkStatus();
      default:
        return Invalid("it has a marker that WSQ does not define");
    }
  }

  absl::Status ReadFrame(BigEndianReader& segment) {
    if (!subbands_.empty()) return Invalid("it has two frames");
    segment.Bytes(2);  // The scanner's black and white.
    image_.height = static_cast<int>(segment.Unsigned(2));
    image_.width = static_cast<int>(segment.Unsigned(2));
    shift_ = ReadDecimal(segment, 2);
    scale_ = ReadDecimal(segment, 2);
    WHORL_RETURN_IF_ERROR(CheckImageSize(image_.width, image_.height));
    if (std::min(image_.width, image_.height) < kLeastSide) {
      return Invalid("a side is shorter than ", kLeastSide, " pixels");
    }
    subbands_ = Subbands(image_.width, image_.height);
    return absl::OkStatus();
  }

  absl::Status ReadFilters(BigEndianReader& segment) {
    const uint32_t low_taps = segment.Unsigned(1);
    const uint32_t high_taps = segment.Unsigned(1);
    if (std::min(low_taps, high_taps) == 0 || std::max(low_taps, high_taps) > kMaxTaps ||
        low_taps % 2 != high_taps % 2) {
      return Invalid("its filters have ", low_taps, " and ", high_taps, " taps");
    }
    const auto read_half = [&](uint32_t taps) {
      std::vector<float> half((taps + 1) / 2);
      for (float& tap : half) {
        const float sign = segment.Unsigned(1) == 0 ? 1 : -1;
        tap = sign * ReadDecimal(segment, 4);
      }
      return half;
    };
    filters_ = Filters{low_taps % 2 == 1, read_half(low_taps), read_half(high_taps)};
    return absl::OkStatus();
  }

  absl::Status ReadQuantisers(BigEndianReader& segment) {
    if (!quantised_.empty()) return Invalid("its quantisation changes after the first block");
    bin_centre_ = ReadDecimal(segment, 2);
    quantisers_.resize(kSubbands);
    for (Quantiser& quantiser : quantisers_) {
      quantiser = {ReadDecimal(segment, 2), ReadDecimal(segment, 2)};
    }
    return absl::OkStatus();
  }

  absl::Status ReadHuffmanTables(BigEndianReader& segment) {
    while (segment.remaining() > 0) {
      const uint32_t id = segment.Unsigned(1);
      if (id >= tables_.size() || ++parts_ > kMaxTablesAndSegments) {
        return Invalid("it has too many Huffman tables");
      }
      WHORL_ASSIGN_OR_RETURN(tables_[id], HuffmanTable::Read(segment));
    }
    return absl::OkStatus();
  }

  void ReadComment(std::string_view comment) {
    constexpr std::string_view kKey = "\nPPI ";
    const size_t key = comment.find(kKey);
    if (!comment.starts_with("NIST_COM") || key == std::string_view::npos) return;
    comment.remove_prefix(key + kKey.size());
    std::from_chars(comment.data(), comment.data() + comment.size(), image_.dpi);
    image_.dpi = std::max(image_.dpi, 0);  // NIST writes -1 for "unknown".
  }

  // The bytes up to the next marker, without the zero that is stuffed after each 0xff.
  std::string TakeCodedBytes() {
    std::string coded;
    while (true) {
      const size_t plain = std::min(rest_.find('\xff'), rest_.size());
      coded += rest_.substr(0, plain);
      rest_.remove_prefix(plain);
      if (rest_.size() < 2 || rest_[1] != 0) return coded;
      coded += '\xff';
      rest_.remove_prefix(2);
    }
  }

  absl::Status ReadBlock(uint32_t table) {
    if (subbands_.empty() || quantisers_.empty() || table >= tables_.size() || !tables_[table]) {
      return Invalid("a block comes before the frame or the tables that it needs");
    }
    size_t coded_values = 0;
    for (int i = 0; i < kSubbands; ++i) {
      if (quantisers_[i].bin > 0) coded_values += subbands_[i].width * subbands_[i].height;
    }
    quantised_.resize(coded_values);
    while (true) {
      WHORL_ASSIGN_OR_RETURN(
          const size_t count,
          tables_[table]->Decode(TakeCodedBytes(), std::span(quantised_).subspan(decoded_)));
      decoded_ += count;
      const uint32_t next = BigEndianReader(rest_).Unsigned(2);
      if (next < kFirstRestart || next > kLastRestart) return absl::OkStatus();
      TakeMarker();
    }
  }

  std::vector<float> Dequantise() const {
    std::vector<float> values(static_cast<size_t>(image_.width) * image_.height);
    const float* next = quantised_.data();
    for (int i = 0; i < kSubbands; ++i) {
      const float bin = quantisers_[i].bin;
      if (bin == 0) continue;
      const float offset = quantisers_[i].zero_bin / 2 - bin_centre_ * bin;
      const Rectangle& area = subbands_[i];
      for (int y = area.y; y < area.y + area.height; ++y, next += area.width) {
        std::transform(next, next + area.width,
                       &values[static_cast<size_t>(y) * image_.width + area.x], [=](float index) {
                         return bin * index +
                                offset * static_cast<float>(int{index > 0} - int{index < 0});
                       });
      }
    }
    return values;
  }

  std::string_view rest_;
  int parts_ = 0;

  GreyImage image_;
  float shift_ = 0;
  float scale_ = 0;
  std::vector<Rectangle> subbands_;
  std::optional<Filters> filters_;
  float bin_centre_ = 0;
  std::vector<Quantiser> quantisers_;
  std::array<std::optional<HuffmanTable>, 8> tables_;

  // The bin of each value in the coded subbands, of which `decoded_` are known.
  std::vector<float> quantised_;
  size_t decoded_ = 0;
};

}  // namespace
}  // namespace wsq

absl::StatusOr<GreyImage> DecodeWsq(std::string_view bytes) {
  absl::StatusOr<GreyImage> image = wsq::Decoder(bytes).Decode();
  if (image.ok()) return image;
  return Invalid("WSQ image: ", image.status().message());
}

absl::StatusOr<ImageSize> ReadWsqSize(std::string_view bytes) {
  absl::StatusOr<ImageSize> size = wsq::Decoder(bytes).Size();
  if (size.ok()) return size;
  return Invalid("WSQ image: ", size.status().message());
}

}  // namespace whorl
