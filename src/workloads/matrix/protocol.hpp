#pragma once

// The protocol of a `matrix` worker:
//   Setup                          ->  seconds to build
//   Request, any number of times   ->  PhaseTotals

#include "engine.hpp"
#include "gpucheck/model/json.hpp"
#include "gpucheck/worker/channel.hpp"

namespace gpucheck::workloads::matrix {

struct Setup {
  DeviceId device;
  std::uint64_t size = 0;
  std::uint64_t seed = 0;
};

struct Request {
  unsigned iteration = 0;
  std::uint64_t first_band = 0;
  std::uint64_t bands = 0;
};

/// The worker's side.
void serve(worker::Channel& channel);

GPUCHECK_JSON_STRUCT(Setup, device, size, seed)
GPUCHECK_JSON_STRUCT(Request, iteration, first_band, bands)
GPUCHECK_JSON_STRUCT(WrongByte, matrix, row, column, found, expected)
GPUCHECK_JSON_STRUCT(PhaseTotals, bands, total, generation, checking, upload, kernel, download,
                     wrong)

}  // namespace gpucheck::workloads::matrix
