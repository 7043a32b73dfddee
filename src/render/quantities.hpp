#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "gpucheck/model/occupancy.hpp"
#include "gpucheck/model/result.hpp"

namespace gpucheck::render {

struct Quantity {
  std::string figure;
  std::string unit;
  double value = 0;
  std::optional<std::uint64_t> size;  ///< in a sweep, or of a work-group
};

/// Every known number that is worth a row or a series.
std::vector<Quantity> quantities_of(const Result& result);
std::vector<Quantity> quantities_of(const KernelOccupancy& kernel);
std::vector<Quantity> quantities_of(const GpuUse& use);

}  // namespace gpucheck::render
