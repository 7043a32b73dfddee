#include "gpucheck/worker/message.hpp"

#include "support/catch.hpp"

using namespace gpucheck;

TEST_CASE("messages are decoded wherever the stream is split", "[worker]") {
  const std::string payload("a\0b", 3);
  const std::string stream = worker::encode(worker::Kind::data, {{"x", 1.5}}, payload) +
                             worker::encode(worker::Kind::progress, 0.25);
  for (std::size_t piece = 1; piece <= stream.size(); ++piece) {
    worker::Decoder decoder;
    std::vector<worker::Message> messages;
    for (std::size_t start = 0; start < stream.size(); start += piece) {
      decoder.feed(stream.substr(start, piece));
      while (auto message = decoder.next()) messages.push_back(*message);
    }
    REQUIRE(messages.size() == 2);
    CHECK(messages[0].body.at("x") == 1.5);
    CHECK(messages[0].payload == payload);
    CHECK(messages[1].kind == worker::Kind::progress);
  }
}

TEST_CASE("stray bytes are not taken for a message", "[worker]") {
  worker::Decoder decoder;
  decoder.feed("a driver wrote to the wrong descriptor");
  CHECK_THROWS_AS(decoder.next(), worker::ProtocolError);
}

TEST_CASE("a deeply nested message is rejected before the stack overflows", "[worker]") {
  constexpr std::size_t kDepth = 1'000'000;
  std::string message = worker::encode(worker::Kind::data, std::string(kDepth, 'x'));
  // In place of the string and its five-byte header, arrays of one element each.
  message.replace(message.size() - kDepth - 5, kDepth + 4, kDepth + 4, '\x91');
  worker::Decoder decoder;
  decoder.feed(message);
  CHECK_THROWS_AS(decoder.next(), worker::ProtocolError);
}
