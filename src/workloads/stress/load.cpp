#include "load.hpp"

#include <cmath>

#include "../compute/arithmetic.hpp"
#include "../tensor/products.hpp"

namespace gpucheck::workloads::stress {

bool Schedule::is_tensor_phase(Seconds elapsed) const {
  return std::fmod(elapsed / period_, 1) >= 1.0 / 3;
}

std::size_t Schedule::turn_at(Seconds elapsed, std::size_t count) const {
  const Seconds turn = std::min(Seconds(1), period_ / 2 / count);
  return static_cast<std::size_t>(elapsed / turn) % count;
}

Load build_load(backend::Context& context, std::uint64_t seed,
                const std::function<bool()>& concurrent_work) {
  constexpr Seconds kLaunch(0.04);
  const backend::Capabilities& device = context.capabilities();
  Load load;
  for (const auto type : {compute::Type::fp32, compute::Type::int32, compute::Type::fp64}) {
    if (!compute::unsupported_reason(type, device))
      load.mixed.push_back({compute::name_of(type),
                            std::make_unique<compute::Arithmetic>(context, type, seed, kLaunch)});
  }
  for (const tensor::Type type : tensor::kTypes) {
    auto [products, reason, card_lacks_type] =
        tensor::open_products(context, type,
                              {.magnitude = tensor::Magnitude::full,
                               .seed = seed,
                               .launch_time = kLaunch,
                               .concurrent_work = concurrent_work});
    if (!products) {
      if (!card_lacks_type) load.untested.push_back(fmt::format("{}: {}", name_of(type), reason));
      continue;
    }
    // FP64 runs on separate units, which draw less power.
    const bool is_hot = type != tensor::Type::fp64;
    if (is_hot) load.tensor_route = tensor::route_name(products->instruction(), device);
    (is_hot ? load.tensor : load.mixed)
        .push_back({"tensor_" + products->type_name(), std::move(products)});
  }
  return load;
}

}  // namespace gpucheck::workloads::stress
