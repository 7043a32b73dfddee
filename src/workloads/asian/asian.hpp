#pragma once

#include "gpucheck/workloads/catalogue.hpp"

namespace gpucheck::workloads::asian {

inline constexpr std::string_view kName = kAsian;

void run(const Assignment& assignment);
void run_together(const Assignment& assignment);
void sweep(const Assignment& assignment);
SavedKernels build(const Assignment& assignment);
void serve(worker::Channel& channel);

}  // namespace gpucheck::workloads::asian
