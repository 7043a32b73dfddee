#pragma once

// The conversation with an `asian` worker:
//   Setup (payload: a binary to load)  ->  seconds to build (payload: the binary, if asked for)
//   an AsianJob                        ->  steps a second
//   RunRequest, any number of times    ->  RunRecord (payload: BlockSums)
//   kKeepBusy                          ->  nothing; it computes until it is dismissed

#include "gpucheck/model/json.hpp"
#include "runner.hpp"

namespace gpucheck::workloads::asian {

inline constexpr const char* kKeepBusy = "keep busy";

struct Setup {
  std::string device;
  AsianJob job;
  std::string compiler_options;
  bool wants_binary = false;
  std::optional<unsigned> group_size;
};

GPUCHECK_JSON_STRUCT(Setup, device, job, compiler_options, wants_binary, group_size)
GPUCHECK_JSON_STRUCT(BlockRange, first, count)
GPUCHECK_JSON_STRUCT(RunRequest, job, blocks, iterations, budget_seconds)
GPUCHECK_JSON_STRUCT(RunRecord, total_seconds, kernel_seconds, runs, unwritten_block, changed_block)

}  // namespace gpucheck::workloads::asian
