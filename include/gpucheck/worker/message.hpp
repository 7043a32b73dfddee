#pragma once

// The wire format between gpucheck and its workers: a fixed prefix, a MessagePack body, and
// raw bytes for results too bulky to encode.

#include <optional>
#include <stdexcept>
#include <string>
#include <string_view>

#include "gpucheck/model/json.hpp"

namespace gpucheck::worker {

enum class Kind { data, stage, progress, warning, driver_error, usage_error };

struct Message {
  Kind kind = Kind::data;
  Json body = Json::object();
  std::string payload;
};

/// A device problem that the worker can work around.
struct Warning {
  Code code = Code::driver_error;
  std::string cause;  ///< the rest of a sentence that starts with the device's name
  std::string evidence, fix;
};
GPUCHECK_JSON_STRUCT(Warning, code, cause, evidence, fix)

class ProtocolError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

std::string encode(Kind kind, const Json& body, std::string_view payload = {});

/// Cuts a stream of bytes into messages.
class Decoder {
 public:
  void feed(std::string_view bytes) { pending_ += bytes; }

  /// The next complete message, if one has arrived. Throws ProtocolError for malformed bytes.
  std::optional<Message> next();

 private:
  std::string pending_;
};

}  // namespace gpucheck::worker
