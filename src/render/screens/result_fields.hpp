#pragma once

// The labelled lines under a table of results. Each takes the results of one workload.

#include "screens.hpp"

namespace gpucheck::render {

/// The result whose values and checks stand for the run; null if none passed.
const Result* leading_result(const Results& results);

/// Whether the job's parameters are shown, or only its size.
enum class Terms { hidden, shown };

/// What was run, and why a device that was asked for did not run it.
void add_job_fields(const Results& results, Terms terms, Blocks& out);

/// What was verified, in plain words.
void add_check_fields(const Results& results, Blocks& out);

/// Each GPU's sensors before the run and under its load.
void add_sensor_fields(const Results& results, Blocks& out);

/// What the speedups are measured against, and each rate's fraction of its theoretical peak.
void add_reference_fields(const Results& results, Detail detail, Blocks& out);

/// The speeds against those of --baseline, and against the same card's through another API.
void add_ratio_fields(const Report& report, const Results& results, Blocks& out);

}  // namespace gpucheck::render
