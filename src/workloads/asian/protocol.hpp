#pragma once

// The protocol of an `asian` worker:
//   kLoadDrivers, if it starts early   ->  nothing
//   Setup (payload: a binary to load)  ->  seconds to build (payload: the binary, if asked for)
//   a Job                              ->  Calibration
// and then any number of
//   {kMeasure: RunRequest}             ->  RunRecord, in parts (payload of the first: BlockSums)
//   {kChunk: ChunkRequest}             ->  ChunkRecord
//   {kKeepBusy: null}                  ->  nothing; it computes until it is killed

#include "engine_timer.hpp"
#include "gpucheck/model/json.hpp"
#include "gpucheck/worker/channel.hpp"

namespace gpucheck::workloads::asian {

inline constexpr const char* kLoadDrivers = "load drivers";
inline constexpr const char* kMeasure = "measure";
inline constexpr const char* kChunk = "chunk";
inline constexpr const char* kKeepBusy = "keep busy";

struct Setup {
  DeviceId device;
  Job job;
  std::string compiler_options;
  bool wants_binary = false;
  std::optional<unsigned> group_size;
};

struct Calibration {
  double steps_per_second = 0;
  bool shares_host_memory = true;
};

/// The worker's side.
void serve(worker::Channel& channel);

GPUCHECK_JSON_STRUCT(Job, spot, strike, rate, maturity_years, fixings, include_spot, sigmas, paths,
                     seed)
GPUCHECK_JSON_STRUCT(Value, sigma, price, price_error, vega, vega_error, exact_price, exact_vega)
GPUCHECK_JSON_STRUCT(Setup, device, job, compiler_options, wants_binary, group_size)
GPUCHECK_JSON_STRUCT(Calibration, steps_per_second, shares_host_memory)
GPUCHECK_JSON_STRUCT(BlockRange, first, count)
GPUCHECK_JSON_STRUCT(RunRequest, job, blocks, iterations, budget_seconds, on_one_thread)
GPUCHECK_JSON_STRUCT(RunRecord, times, kernel_seconds, runs, unwritten_block, changed_block,
                     waiting_fraction, is_last)
GPUCHECK_JSON_STRUCT(ChunkRequest, job, blocks)
GPUCHECK_JSON_STRUCT(BlockSums, payoff, payoff_squared, vega, vega_squared)
GPUCHECK_JSON_STRUCT(Moments, payoff, payoff_squared, vega, vega_squared)
GPUCHECK_JSON_STRUCT(ChunkRecord, totals, last)

}  // namespace gpucheck::workloads::asian
