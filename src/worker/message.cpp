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

// Tells a message from whatever else a confused driver might write to the descriptor.
constexpr std::uint32_t kMark = 0xC7'6B'63'67;
constexpr std::uint32_t kLargestBody = 4 << 20;
constexpr std::uint32_t kLargestPayload = 64 << 20;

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
      prefix.body_bytes > kLargestBody || prefix.payload_bytes > kLargestPayload) {
    throw ProtocolError("a message with a broken prefix");
  }
  const std::size_t payload_start = sizeof prefix + prefix.body_bytes;
  const std::size_t end = payload_start + prefix.payload_bytes;
  if (pending_.size() < end) {
    pending_.reserve(end);
    return std::nullopt;
  }

  Message message{static_cast<Kind>(prefix.kind)};
  try {
    message.body =
        Json::from_msgpack(pending_.data() + sizeof prefix, pending_.data() + payload_start);
  } catch (const Json::exception&) {
    throw ProtocolError("a message with a broken body");
  }
  // The buffer becomes the payload, so that a worker at rest holds no memory in the parent.
  std::string rest = pending_.substr(end);
  pending_.resize(end);
  pending_.erase(0, payload_start);
  message.payload.swap(pending_);
  pending_.swap(rest);
  return message;
}

}  // namespace gpucheck::worker
