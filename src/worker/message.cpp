#include "gpucheck/worker/message.hpp"

#include <cstring>

namespace gpucheck::worker {
namespace {

struct Prefix {
  std::uint32_t mark;
  std::uint32_t kind;
  std::uint32_t body_bytes;
  std::uint32_t payload_bytes;
};

// Distinguishes a message from stray bytes that a driver might write to the descriptor.
constexpr std::uint32_t kMark = 0xC7'6B'63'67;
constexpr std::uint32_t kMaxBodyBytes = 4 << 20;
constexpr std::uint32_t kMaxPayloadBytes = 64 << 20;

// Checks a body's nesting depth without storing it. The parser is recursive, so a deep body would
// overflow the stack.
class NestingLimit final : public Json::json_sax_t {
 public:
  bool start_object(std::size_t /*size*/) override { return ++depth_ <= kMaxDepth; }
  bool start_array(std::size_t size) override { return start_object(size); }
  bool end_object() override { return --depth_ >= 0; }
  bool end_array() override { return end_object(); }
  bool null() override { return true; }
  bool boolean(bool /*value*/) override { return true; }
  bool number_integer(number_integer_t /*value*/) override { return true; }
  bool number_unsigned(number_unsigned_t /*value*/) override { return true; }
  bool number_float(number_float_t /*value*/, const string_t& /*text*/) override { return true; }
  bool string(string_t& /*value*/) override { return true; }
  bool binary(binary_t& /*value*/) override { return true; }
  bool key(string_t& /*value*/) override { return true; }
  bool parse_error(std::size_t /*position*/, const std::string& /*token*/,
                   const Json::exception& /*error*/) override {
    return false;
  }

 private:
  static constexpr int kMaxDepth = 32;
  int depth_ = 0;
};

}  // namespace

std::string encode(Kind kind, const Json& body, std::string_view payload) {
  std::string bytes(sizeof(Prefix), '\0');
  Json::to_msgpack(body, bytes);
  const Prefix prefix{kMark, static_cast<std::uint32_t>(kind),
                      static_cast<std::uint32_t>(bytes.size() - sizeof(Prefix)),
                      static_cast<std::uint32_t>(payload.size())};
  std::memcpy(bytes.data(), &prefix, sizeof prefix);
  return bytes.append(payload);
}

std::optional<Message> Decoder::next() {
  Prefix prefix{};
  if (pending_.size() < sizeof prefix) return std::nullopt;
  std::memcpy(&prefix, pending_.data(), sizeof prefix);
  if (prefix.mark != kMark || prefix.kind > static_cast<std::uint32_t>(Kind::usage_error) ||
      prefix.body_bytes > kMaxBodyBytes || prefix.payload_bytes > kMaxPayloadBytes) {
    throw ProtocolError("a message with an invalid prefix");
  }
  const std::size_t payload_start = sizeof prefix + prefix.body_bytes;
  const std::size_t end = payload_start + prefix.payload_bytes;
  if (pending_.size() < end) {
    pending_.reserve(end);
    return std::nullopt;
  }

  Message message{static_cast<Kind>(prefix.kind)};
  const std::string_view body = std::string_view(pending_).substr(sizeof prefix, prefix.body_bytes);
  if (NestingLimit limit; !Json::sax_parse(body, &limit, Json::input_format_t::msgpack))
    throw ProtocolError("a message with an invalid body");
  message.body = Json::from_msgpack(body);
  // The buffer becomes the payload, so that an idle worker holds no memory in the parent.
  std::string rest = pending_.substr(end);
  pending_.resize(end);
  pending_.erase(0, payload_start);
  message.payload.swap(pending_);
  pending_.swap(rest);
  return message;
}

}  // namespace gpucheck::worker
