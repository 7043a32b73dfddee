// What backend.hpp promises, of every API. The hidden case takes the first device that the
// environment offers, so the last one starts this executable again.

#include <numeric>

#include "gpucheck/apis/driver.hpp"
#include "gpucheck/backend/backend.hpp"
#include "support/catch.hpp"
#include "support/machine.hpp"

using namespace gpucheck;

namespace {

void check_memory(backend::Context& context) {
  const auto buffer = context.allocate(4096);
  const auto pinned = context.allocate_pinned(4096);
  std::vector<std::uint32_t> words(1024);
  std::iota(words.begin(), words.end(), 7U);
  context.stream().write(*buffer, std::as_bytes(std::span(words)));
  context.stream().poison(*buffer, 8);
  context.stream().read(*buffer, pinned->bytes());
  words[0] = words[1] = ~0U;
  CHECK(std::ranges::equal(pinned->as<std::uint32_t>(), words));
}

void check_launches(backend::Context& context) {
  const auto kernel = context.build({"latency.cl"})->kernel("count");  // outlives its program
  const auto counter = context.allocate(4);
  const auto value = context.allocate_pinned(4);
  const auto other = context.create_stream();
  kernel->set_arguments(*counter);
  value->as<std::uint32_t>()[0] = 40;
  const auto upload = other->upload(*counter, value->bytes());
  const auto first = context.stream().launch(*kernel, 1, 1, upload.get());
  const auto second = context.stream().launch(*kernel, 1, 1);
  other->download(*counter, value->bytes(), second.get())->wait();
  CHECK(value->as<std::uint32_t>()[0] == 42);
  CHECK(context.stream().run(*kernel, 1, 1) > Seconds(0));
}

void check_programs(backend::Context& context) {
  const auto program = context.build({"patterns.cl"});
  const auto again = context.load(program->binary());
  CHECK(again->kernels().size() == 2);
  CHECK_THROWS_AS(again->kernel("absent"), DriverError);
  CHECK_THROWS_AS(context.build({.text = "no kernel"}), DriverError);
}

void check_impossible_allocation(backend::Context& context) {
  constexpr std::size_t kTooMuch = std::size_t{1} << 50;
  const backend::Capabilities& device = context.capabilities();
  // NVIDIA's OpenCL grants any buffer, and refuses it only when it is first used.
  if (device.api == kPlatformApi && device.accepts_ptx) {
    CHECK_THROWS_AS(context.stream().poison(*context.allocate(kTooMuch), 4), DriverError);
  } else {
    CHECK_THROWS_AS(context.allocate(kTooMuch), DriverError);
  }
}

// On the API's first GPU, or else on its first device.
void check_contract(Api api) {
  const apis::Driver& driver = apis::driver_of(api);
  const std::vector<Device> devices = driver.list(driver.load(), false).devices;
  REQUIRE_FALSE(devices.empty());
  const auto gpu = std::ranges::find(devices, DeviceType::gpu, &Device::type);
  const auto device = gpu != devices.end() ? gpu : devices.begin();
  const auto context = apis::open(device->id);
  CHECK(context->capabilities().api == api);
  CHECK(context->capabilities().compute_units == device->compute_units);
  check_memory(*context);
  check_launches(*context);
  check_programs(*context);
  check_impossible_allocation(*context);
}

}  // namespace

TEST_CASE("the contract", "[.][in-process][gpu]") {
  for (const apis::ApiInfo& info : apis::catalogue()) {
    DYNAMIC_SECTION(info.api.name()) { check_contract(info.api); }
  }
}

TEST_CASE("every API of the catalogue keeps the backend's contract", "[kernels]") {
  for (const apis::ApiInfo& info : apis::catalogue()) {
    CAPTURE(info.title);
    test::Machine machine;
    test::Launch launch = machine.with_pocl().with_cuda().launch("");
    launch.arguments = {test::built_file("gpucheck_tests"), "the contract", "--section",
                        std::string(info.api.name())};
    CHECK_THAT(test::run(launch).out, has_text("All tests passed"));
  }
}
