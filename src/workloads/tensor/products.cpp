#include "products.hpp"

#include <thread>

#include "gpucheck/model/errors.hpp"
#include "gpucheck/runner/nonce.hpp"

namespace gpucheck::workloads::tensor {
namespace {

// As many as fit in a multiprocessor's registers.
std::size_t groups_per_multiprocessor(const Instruction& instruction) {
  return instruction.is_wide() ? 2 : 4;
}

constexpr unsigned kMaxRounds = 1 << 20;  // takes seconds or more on any card

struct Written {
  ThreadResult result;
  std::uint64_t multiprocessor;
};

std::unique_ptr<backend::Buffer> uploaded(backend::Context& context,
                                          const std::vector<std::byte>& bytes) {
  auto buffer = context.allocate(bytes.size());
  context.stream().write(*buffer, bytes);
  return buffer;
}

}  // namespace

Products::Products(backend::Context& context, Instruction instruction,
                   std::unique_ptr<backend::Kernel> kernel, const ProductOptions& options)
    : context_(context),
      instruction_(instruction),
      operands_(instruction, options.magnitude, options.seed),
      rest_(options.rest),
      concurrent_work_(instruction.is_wgmma() ? options.concurrent_work : nullptr),
      sizer_(options.launch_time, kMaxRounds),
      groups_(groups_per_multiprocessor(instruction) * context.capabilities().compute_units),
      kernel_(std::move(kernel)),
      a_(uploaded(context, operands_.a())),
      b_(uploaded(context, operands_.b())),
      results_(context.allocate(groups_ * kThreads * sizeof(Written))),
      found_(context.allocate_pinned(groups_ * kThreads * sizeof(Written))) {}

Seconds Products::launch() {
  if (!concurrent_work_) return context_.stream().run(*kernel_, groups_, kThreads);
  // The concurrent work may outlast the launch, so the host's time cannot validate the device's
  // clock.
  const auto start = Clock::now();
  const auto event = context_.stream().launch(*kernel_, groups_, kThreads);
  while (concurrent_work_() && !event->has_ended()) continue;
  const auto by_device = event->finish();
  return by_device.value_or(Clock::now() - start);
}

Products::Run Products::run() {
  // Odd, so that a bit that is wrong in every round stays in the parity.
  const std::uint32_t rounds = sizer_.rounds() | 1U;
  const std::uint32_t nonce = runner::next_nonce();
  context_.stream().poison(*results_, found_->bytes().size());
  kernel_->set_arguments(*a_, *b_, rounds, nonce, *results_);
  std::this_thread::sleep_for(rest_);
  Run run{launch()};
  context_.stream().read(*results_, found_->bytes());

  std::array<ThreadResult, kThreads> expected;
  for (unsigned thread = 0; thread < kThreads; ++thread)
    expected.at(thread) = operands_.result_of(thread, rounds, nonce);
  const auto written = found_->as<const Written>();
  for (std::size_t item = 0; item < written.size(); ++item) {
    const auto& [found, id] = written[item];
    const ThreadResult& right = expected.at(item % kThreads);
    if (found.parity != right.parity) {
      run.wrong.add({item, right.parity, found.parity, runner::known_multiprocessor(id)});
    } else if (found.digest != right.digest) {
      run.wrong.add({item, right.digest, found.digest, runner::known_multiprocessor(id)});
    }
  }
  // Keep sizing even after errors: a stress test continues with a bad multiprocessor, and must stay
  // at full power.
  if (run.wrong.count < written.size()) sizer_.observe(run.time);
  if (sizer_.is_settled())
    run.operations = operands_.operations_per_round() * static_cast<double>(groups_) * rounds;
  return run;
}

OpenedProducts open_products(backend::Context& context, Type type, const ProductOptions& options) {
  Routes routes = routes_for(type, context.capabilities());
  for (const Instruction& instruction : routes.instructions) {
    std::unique_ptr<backend::Kernel> kernel;
    try {
      kernel = context.build(program_for(instruction))->kernel("multiply");
    } catch (const DriverError& error) {
      if (error.lacks_compiler()) throw;
      routes.reason = fmt::format("the driver cannot build its kernel: {}", error.what());
      continue;
    }
    return {std::make_unique<Products>(context, instruction, std::move(kernel), options)};
  }
  return {nullptr, routes.reason, routes.card_lacks_type};
}

}  // namespace gpucheck::workloads::tensor
