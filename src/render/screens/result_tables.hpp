#pragma once

// Tables of results. Each takes the results of one workload.

#include <string>
#include <vector>

#include "screens.hpp"

namespace gpucheck::render {

/// All of them, in the report's order.
Results results_of(const Report& report);

/// GPUs first, since they are what the reader came for, and the devices of one card together.
Results in_reading_order(const Report& report, Results results);

/// The columns Id, Device and Result, followed by `others`.
std::vector<Column> outcome_columns(std::vector<Column> others);
Row outcome_row(const Report& report, const Result& result);

/// Of a result that has one: "70x", with no more digits than the noise of both times supports.
std::string speedup_text(const Report& report, const Result& result);

enum class Spread { hidden, shown };

/// Time, throughput and speedup.
void add_times_table(const Report& report, const Results& results, Detail detail, Spread spread,
                     Blocks& out);

/// Each device's part in a shared job, and the whole if that is given.
void add_partitions_table(const Report& report, const Results& results,
                          const MultiDeviceResult* combined, Blocks& out);

/// A column for each figure.
void add_figures_table(const Results& results, Blocks& out);

/// What the job computed, such as its prices.
void add_values_table(const Result& result, Blocks& out);

/// Whether a workload gives only figures, and no time of a job.
bool is_microbenchmark(const Results& results);

/// A row for each figure of each device, with its fraction of the peak, and below them the reasons
/// for those that are missing.
void add_microbenchmark_table(const Report& report, const Results& results, Detail detail,
                              Blocks& out);

}  // namespace gpucheck::render
