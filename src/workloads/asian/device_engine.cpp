#include "device_engine.hpp"

#include <fmt/format.h>

#include <cstring>

#include "gpucheck/workloads/settings.hpp"

namespace gpucheck::workloads::asian {

KernelShape shape_for(const opencl::Capabilities& device, std::optional<unsigned> group_size) {
  if (device.type == DeviceType::cpu) {
    // Two registers' worth where possible: their instructions overlap.
    return {device.float_vector_width >= 8 ? 16U : 8U, 1, KernelShape::Math::polynomial};
  }
  const unsigned size = group_size.value_or(device.max_group_size >= kStreams ? kStreams : 1);
  const unsigned items = std::min(size, kStreams);
  return {1, items, device.accepts_ptx ? KernelShape::Math::ptx : KernelShape::Math::built_in,
          size / items};
}

std::string build_options(const KernelShape& shape, unsigned fixings, bool any_fixings) {
  std::string options =
      fmt::format("-DWIDTH={} -DITEMS={} -DBLOCKS={}", shape.width, shape.items, shape.blocks);
  if (shape.math == KernelShape::Math::polynomial) options += " -DMATH_POLYNOMIAL";
  if (shape.math == KernelShape::Math::ptx) options += " -DMATH_PTX";
  if (shape.width == 1) {
    options += fmt::format(" -DFIXINGS={}{}", fixings, any_fixings ? " -DANY_FIXINGS" : "");
  }
  return options;
}

DeviceEngine::DeviceEngine(const opencl::Session& session, const cl::Program& program,
                           const KernelShape& shape)
    : session_(session),
      kernel_(opencl::kernel_of(program, "asian")),
      shape_(shape),
      models_(session.allocate(limits::kMostSigmas * sizeof(Model), CL_MEM_READ_ONLY)),
      // The last work-group may reach past the blocks asked for.
      sums_(session.allocate((kSegmentBlocks + shape.blocks) * sizeof(BlockSums))),
      staging_(session, kSegmentBlocks * sizeof(BlockSums)) {}

std::size_t DeviceEngine::compute_units() const {
  return session_.capabilities().compute_units * shape_.blocks;
}

void DeviceEngine::poison(std::size_t count) {
  // By way of the staging memory, so that a read which does nothing is caught as well.
  const auto bytes = std::as_writable_bytes(staging_.as<BlockSums>().first(count));
  std::memset(bytes.data(), kPoison, bytes.size());
  session_.write(sums_, bytes);
}

void DeviceEngine::upload(const AsianJob& job) {
  job_ = job;
  const std::vector<Model> models = models_of(job);
  session_.write(models_, std::as_bytes(std::span(models)));
}

std::optional<Seconds> DeviceEngine::launch(BlockRange blocks, std::size_t place) {
  const Block first = block_at(job_, blocks.first);
  const Payoff payoff = payoff_of(job_);
  const cl_uint2 seed{{static_cast<cl_uint>(job_.seed), static_cast<cl_uint>(job_.seed >> 32)}};
  opencl::set_arguments(kernel_, sums_, static_cast<cl_uint>(place), cl_ulong{first.row},
                        cl_uint{first.volatility}, models_,
                        static_cast<cl_uint>(job_.sigmas.size()), cl_ulong{job_.paths},
                        cl_uint{full_block_paths(job_.fixings)}, cl_uint{job_.fixings},
                        payoff.weight, payoff.strike, seed);
  return session_.launch(kernel_, (blocks.count + shape_.blocks - 1) / shape_.blocks,
                         shape_.items * shape_.blocks);
}

std::span<const BlockSums> DeviceEngine::download(std::size_t count) {
  const auto sums = staging_.as<BlockSums>().first(count);
  session_.read(sums_, std::as_writable_bytes(sums));
  return sums;
}

}  // namespace gpucheck::workloads::asian
