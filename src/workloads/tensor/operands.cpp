// The layouts are those of the PTX manual's "Matrix Fragments" for mma and wgmma.

#include "operands.hpp"

#include <bit>
#include <cstdlib>

#include "gpucheck/runner/splitmix.hpp"

namespace gpucheck::workloads::tensor {
namespace {

// As in the kernel.
constexpr unsigned kSlices = 4;
constexpr unsigned kLanes = 32;

unsigned passes_of(const Instruction& instruction) { return instruction.is_wgmma() ? 32 : 4; }

struct Format {
  unsigned bytes;
  std::int32_t largest;      // of a full operand
  std::int64_t exact_below;  // sums below this stay exact after adding 0.5, with a spare bit
};

Format format_of(Type type) {
  switch (type) {
    case Type::fp64:
      return {8, (1 << 20) - 1, std::int64_t{1} << 51};
    case Type::tf32:
      return {4, 255, 1 << 22};
    case Type::fp16:
    case Type::bf16:
      return {2, 255, 1 << 22};
    case Type::fp8:
      return {1, 15, 1 << 12};  // its sums keep only 14 of FP32's 24 bits
    case Type::int8:
      break;
  }
  return {1, 127, 1 << 30};
}

// A word is a register. These count one thread's words of one tile of eight columns.
struct Fragments {
  explicit Fragments(const Instruction& instruction)
      : word_elements(std::max(4 / format_of(instruction.type).bytes, 1U)),
        b_words(instruction.is_of_volta() ? 2 : instruction.k / word_elements / 4),
        a_words(instruction.m == 8 ? b_words : 2 * b_words),
        c_words(instruction.is_of_volta() ? 8
                : instruction.m == 8      ? 2
                                          : 4),
        tiles(instruction.is_wgmma() ? 32 : 2) {}

  [[nodiscard]] std::size_t a_slice() const {
    return std::size_t{a_words} * kThreads * word_elements;
  }
  [[nodiscard]] std::size_t b_tile() const { return std::size_t{b_words} * kLanes * word_elements; }

  unsigned word_elements, b_words, a_words, c_words, tiles;
};

// Two words whose elements are multiplied pairwise, given as indices into a slice of A and a tile
// of B.
struct Term {
  std::size_t a, b;
};

// What goes into one of a thread's words of C.
std::vector<Term> terms_of(const Instruction& instruction, unsigned thread, unsigned c_word) {
  const Fragments shape(instruction);
  const unsigned lane = thread % kLanes;
  std::vector<Term> terms;
  const auto add = [&](unsigned a_word, unsigned a_lane, unsigned b_word, unsigned b_lane) {
    terms.push_back({a_word * kThreads + thread - lane + a_lane, b_word * kLanes + b_lane});
  };
  if (instruction.is_of_volta()) {
    // Lanes 4n to 4n + 3, and those 16 above them, each hold a row of A and a column of B.
    const auto holder = [&](unsigned line) { return (lane & 12) + line % 4 + line / 4 * 16; };
    const unsigned row = (lane & 1) + (c_word & 2) + lane / 16 * 4;
    const unsigned column = (c_word & 5) + (lane & 2);
    for (unsigned word = 0; word < shape.b_words; ++word)
      add(word, holder(row), word, holder(column));
    return terms;
  }
  // Four lanes in a row share a row of A, the one eight below it, and a column of B.
  const unsigned column = 2 * (lane % 4) + c_word % 2;
  for (unsigned word = 0; word < shape.b_words; ++word) {
    for (unsigned part = 0; part < 4; ++part)
      add(word * (shape.a_words / shape.b_words) + c_word / 2, lane / 4 * 4 + part, word,
          4 * column + part);
  }
  return terms;
}

// Encodes a nonzero integer that the narrow float format represents exactly.
std::uint64_t float_bits(std::int32_t value, int exponent_bits, int fraction_bits) {
  const auto size = static_cast<std::uint64_t>(std::abs(value));
  const int exponent = static_cast<int>(std::bit_width(size)) - 1;
  const std::uint64_t biased = exponent + (1 << (exponent_bits - 1)) - 1;
  const std::uint64_t fraction = (size << fraction_bits >> exponent) - (1U << fraction_bits);
  return (value < 0 ? 1U << (exponent_bits + fraction_bits) : 0) | biased << fraction_bits |
         fraction;
}

std::uint64_t operand_bits(Type type, std::int32_t value) {
  switch (type) {
    case Type::fp64:
      return std::bit_cast<std::uint64_t>(static_cast<double>(value));
    case Type::tf32:
      return std::bit_cast<std::uint32_t>(static_cast<float>(value));
    case Type::fp16:
      return float_bits(value, 5, 10);
    case Type::bf16:
      return float_bits(value, 8, 7);
    case Type::fp8:
      return float_bits(value, 4, 3);
    case Type::int8:
      break;
  }
  return static_cast<std::uint8_t>(value);
}

std::uint64_t sum_bits(Type type, std::int64_t sum) {
  if (type == Type::int8) return static_cast<std::uint32_t>(sum);
  if (type == Type::fp64) return std::bit_cast<std::uint64_t>(static_cast<double>(sum) + 0.5);
  return std::bit_cast<std::uint32_t>(static_cast<float>(sum) + 0.5F);
}

class OperandGenerator {
 public:
  OperandGenerator(std::uint64_t seed, std::int32_t largest) : seed_(seed), largest_(largest) {}

  void fill(std::vector<std::int32_t>& slices) {
    const std::size_t size = slices.size() / kSlices;
    for (std::size_t place = 0; place < size; ++place) {
      const auto values = for_each_slice();
      for (unsigned i = 0; i < kSlices; ++i) slices[i * size + place] = values.at(i);
    }
  }

 private:
  std::int32_t one() { return up_to(largest_); }

  // The four values nearly cancel, which keeps every sum small while every product has full
  // magnitude.
  std::array<std::int32_t, kSlices> for_each_slice() {
    for (;;) {
      const std::array drawn = {one(), one(), one()};
      const std::int32_t last = up_to(2) - drawn[0] - drawn[1] - drawn[2];
      if (last != 0 && std::abs(last) <= largest_) return {drawn[0], drawn[1], drawn[2], last};
    }
  }

  std::int32_t up_to(std::int32_t largest) {
    const std::uint64_t bits = runner::splitmix64(seed_, position_++);
    const auto size = static_cast<std::int32_t>(1 + (bits >> 1) % largest);
    return bits % 2 == 0 ? size : -size;
  }

  std::uint64_t seed_, position_ = 0;
  std::int32_t largest_;
};

}  // namespace

Operands::Operands(Instruction instruction, Magnitude magnitude, std::uint64_t seed)
    : instruction_(instruction) {
  const Fragments shape(instruction);
  OperandGenerator generator(
      seed, magnitude == Magnitude::full ? format_of(instruction.type).largest : 15);
  a_.resize(kSlices * shape.a_slice());
  b_.resize(std::size_t{kSlices} * shape.tiles * shape.b_tile());
  do {
    generator.fill(a_);
    generator.fill(b_);
  } while (!multiply());
}

bool Operands::multiply() {
  const Fragments shape(instruction_);
  const std::int64_t exact_below = format_of(instruction_.type).exact_below;
  const unsigned passes = passes_of(instruction_);
  round_results_.assign(kThreads, {});
  for (unsigned thread = 0; thread < kThreads; ++thread) {
    for (unsigned index = 0; index < shape.tiles * shape.c_words; ++index) {
      const std::vector<Term> terms = terms_of(instruction_, thread, index % shape.c_words);
      std::int64_t pass = 0;
      std::int64_t farthest = 0;
      for (unsigned step = 0; step < kSlices * kSlices; ++step) {
        const std::int32_t* const a = &a_[step % kSlices * shape.a_slice()];
        const std::int32_t* const b =
            &b_[(step / kSlices * shape.tiles + index / shape.c_words) * shape.b_tile()];
        for (const Term& term : terms) {
          for (unsigned i = 0; i < shape.word_elements; ++i)
            pass += std::int64_t{a[term.a * shape.word_elements + i]} *
                    b[term.b * shape.word_elements + i];
        }
        farthest = std::max(farthest, std::abs(pass));
      }
      if (farthest + (passes - 1) * std::abs(pass) + 2 >= exact_below) return false;
      for (const unsigned start : {0U, 1U}) {
        const std::uint64_t bits = sum_bits(instruction_.type, start + passes * pass);
        const std::uint32_t weight = 0x9E3779B9U * (2 * index + 1);
        round_results_[thread].at(start).digest += bits * weight;
        round_results_[thread].at(start).parity ^= bits;
      }
    }
  }
  return true;
}

ThreadResult Operands::result_of(unsigned thread, unsigned rounds, std::uint32_t nonce) const {
  ThreadResult result{nonce};
  for (const unsigned start : {0U, 1U}) {
    const std::uint64_t count = (rounds + 1 - start) / 2;
    result.digest += count * round_results_[thread].at(start).digest;
    result.parity ^= count % 2 * round_results_[thread].at(start).parity;
  }
  return result;
}

double Operands::operations_per_round() const {
  const Fragments shape(instruction_);
  return 2.0 * kThreads * shape.tiles * shape.c_words * instruction_.k * kSlices * kSlices *
         passes_of(instruction_);
}

std::vector<std::byte> Operands::encoded(const std::vector<std::int32_t>& elements) const {
  std::vector<std::byte> bytes;
  for (const std::int32_t element : elements) {
    const std::uint64_t bits = operand_bits(instruction_.type, element);
    for (unsigned i = 0; i < format_of(instruction_.type).bytes; ++i)
      bytes.push_back(static_cast<std::byte>(bits >> 8 * i));
  }
  return bytes;
}

}  // namespace gpucheck::workloads::tensor
