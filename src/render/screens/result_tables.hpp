#pragma once

// Tables of results.

#include <span>
#include <string>
#include <vector>

#include "../layout.hpp"
#include "gpucheck/model/report.hpp"

namespace gpucheck::render {

using Results = std::vector<const Result*>;

/// GPUs first, since they are what the reader came for.
Results in_reading_order(const Report& report, std::span<const Result> results);

/// The columns Id, Device and Result, followed by `others`.
std::vector<Column> outcome_columns(std::vector<Column> others);
Row outcome_row(const Report& report, const Result& result);

/// Of a result that has one: "70x", with no more digits than the noise of both times supports.
std::string speedup_text(const Report& report, const Result& result);

/// Time, throughput and speedup.
std::string times_table(const Report& report, const Results& results, const Style& style,
                        bool with_spread);

/// Each device's part in a shared job, and the whole if that is given.
std::string shares_table(const Report& report, const Results& results,
                         const MultiDeviceResult* combined, const Style& style);

/// A column for each metric. Empty if there are none.
std::string metrics_table(const Results& results, const Style& style);

/// Whether a workload gives only metrics, and no time of a job.
bool is_microbenchmark(const Results& results);

/// Empty if it has none.
std::string values_table(const Result& result, const Style& style);

/// A row for each metric of each device, with its share of the peak or the reason why it is
/// missing.
std::string microbenchmark_table(const Report& report, const Results& results, const Style& style);

}  // namespace gpucheck::render
