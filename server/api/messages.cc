#include "server/api/messages.h"

#include <google/protobuf/descriptor.h>
#include <google/protobuf/io/coded_stream.h>

#include <cstdint>

#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using google::protobuf::io::CodedInputStream;

// The wire types of Protocol Buffers' encoding, but for groups, which proto3 lacks.
enum WireType { kVarint = 0, kFixed64 = 1, kSized = 2, kFixed32 = 5 };

absl::Status Malformed() {
  return absl::InvalidArgumentError("the request is malformed, or has text that is not UTF-8");
}

// Counts what parsing a request would allocate.
class Census {
 public:
  explicit Census(std::string_view bytes)
      : input_(reinterpret_cast<const uint8_t*>(bytes.data()), static_cast<int>(bytes.size())) {}

  bool has_unknown_fields() const { return has_unknown_fields_; }

  // NOLINTNEXTLINE(misc-no-recursion): as deep as the API's messages, none of which holds itself.
  absl::Status Take(const Descriptor& type) {
    int listed = 0;
    while (const uint32_t tag = input_.ReadTag()) {
      const FieldDescriptor* const field = type.FindFieldByNumber(static_cast<int>(tag >> 3));
      const bool is_expected = field != nullptr && (tag & 7) == WireTypeOf(*field);
      has_unknown_fields_ |= !is_expected;
      if (is_expected && field->is_repeated() && ++listed > kMaxListEntries) {
        return absl::InvalidArgumentError(
            absl::StrCat("there are more than ", kMaxListEntries, " ", field->name()));
      }
      const bool is_nested = is_expected && field->message_type() != nullptr;
      if ((is_nested || !is_expected) && ++entries_ > kMaxRequestEntries) {
        return absl::InvalidArgumentError(absl::StrCat(
            "the request lists more than ", kMaxRequestEntries, " minutiae and other entries"));
      }
      if (is_nested) {
        int size = 0;
        if (!input_.ReadVarintSizeAsInt(&size)) return Malformed();
        const CodedInputStream::Limit outer = input_.PushLimit(size);
        WHORL_RETURN_IF_ERROR(Take(*field->message_type()));
        input_.PopLimit(outer);
      } else if (!Skip(tag & 7)) {
        return Malformed();
      }
    }
    return input_.ConsumedEntireMessage() ? absl::OkStatus() : Malformed();
  }

 private:
  static uint32_t WireTypeOf(const FieldDescriptor& field) {
    switch (field.cpp_type()) {
      case FieldDescriptor::CPPTYPE_MESSAGE:
      case FieldDescriptor::CPPTYPE_STRING:
        return kSized;
      case FieldDescriptor::CPPTYPE_FLOAT:
        return kFixed32;
      case FieldDescriptor::CPPTYPE_DOUBLE:
        return kFixed64;
      default:
        return kVarint;
    }
  }

  bool Skip(uint32_t wire_type) {
    uint64_t number = 0;
    int size = 0;
    switch (wire_type) {
      case kVarint:
        return input_.ReadVarint64(&number);
      case kFixed64:
        return input_.Skip(8);
      case kSized:
        return input_.ReadVarintSizeAsInt(&size) && input_.Skip(size);
      case kFixed32:
        return input_.Skip(4);
      default:
        return false;
    }
  }

  CodedInputStream input_;
  int entries_ = 0;
  bool has_unknown_fields_ = false;
};

}  // namespace

absl::Status ParseRequest(std::string_view bytes, Message& request) {
  if (bytes.size() > kMaxRequestBytes) {
    return absl::InvalidArgumentError(
        absl::StrCat("the request is larger than ", kMaxRequestBytes >> 20, " MiB"));
  }
  Census census(bytes);
  WHORL_RETURN_IF_ERROR(census.Take(*request.GetDescriptor()));
  if (!request.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) return Malformed();
  if (census.has_unknown_fields()) request.DiscardUnknownFields();
  return absl::OkStatus();
}

}  // namespace whorl
