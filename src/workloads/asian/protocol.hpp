#pragma once

// The conversation with an `asian` worker:
//   Setup (payload: a binary to load)  ->  seconds to build (payload: the binary, if asked for)
//   an AsianJob                        ->  steps a second
// and then any number of
//   {kMeasure: RunRequest}             ->  RunRecord (payload: BlockSums)
//   {kPiece: PieceRequest}             ->  PieceRecord
//   {kKeepBusy: null}                  ->  nothing; it computes until it is dismissed

#include "gpucheck/model/json.hpp"
#include "runner.hpp"

namespace gpucheck::workloads::asian {

inline constexpr const char* kMeasure = "measure";
inline constexpr const char* kPiece = "piece";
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
GPUCHECK_JSON_STRUCT(RunRequest, job, blocks, iterations, budget_seconds, on_one_thread)
GPUCHECK_JSON_STRUCT(RunRecord, times, kernel_seconds, runs, unwritten_block, changed_block,
                     waiting_share)
GPUCHECK_JSON_STRUCT(PieceRequest, job, blocks)
GPUCHECK_JSON_STRUCT(BlockSums, payoff, payoff_squared, vega, vega_squared)
GPUCHECK_JSON_STRUCT(Moments, payoff, payoff_squared, vega, vega_squared)
GPUCHECK_JSON_STRUCT(PieceRecord, totals, last)

}  // namespace gpucheck::workloads::asian
