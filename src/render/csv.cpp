#include <fmt/format.h>

#include "escaping.hpp"
#include "gpucheck/render/formats.hpp"
#include "quantities.hpp"

namespace gpucheck::render {

std::string csv(const Report& report) {
  std::string rows;
  const auto add_row = [&](const std::string& host, const std::string& device,
                           const std::string& name, const std::string& workload,
                           std::string_view outcome, const std::optional<Quantity>& quantity) {
    rows += fmt::format("{},{},{},{},{},{},{},{},", csv_text(report.system.time), csv_text(host),
                        csv_text(report.command), name_of(report.status), csv_text(device),
                        csv_text(name), csv_text(workload), outcome);
    rows += quantity ? fmt::format("{},{},{},{}\n", csv_text(quantity->figure),
                                   quantity->size ? std::to_string(*quantity->size) : "",
                                   quantity->value, csv_text(quantity->unit))
                     : ",,,\n";
  };
  const std::string host = machine_name(report.system).value_or("");
  for (const Result& result : report.results) {
    const std::string& name = device_of(report, result.device).name;
    const auto quantities = quantities_of(result);
    for (const Quantity& quantity : quantities)
      add_row(host, result.device, name, result.workload, name_of(result.status), quantity);
    if (quantities.empty())
      add_row(host, result.device, name, result.workload, name_of(result.status), {});
  }
  for (const KernelOccupancy& kernel : report.kernels) {
    for (const Quantity& quantity : quantities_of(kernel))
      add_row(host, "", kernel.architecture.value_or(""), kernel.name.value_or(""), "", quantity);
  }
  if (const auto& use = report.command_use) {
    const char* const outcome = !use->used_gpu   ? "unknown"
                                : *use->used_gpu ? "used_gpu"
                                                 : "used_no_gpu";
    add_row(host, "", "", use->command.at(0), outcome,
            Quantity{"total", kSeconds, use->wall_seconds});
    for (const GpuUse& gpu : use->gpus) {
      for (const Quantity& quantity : quantities_of(gpu))
        add_row(host, gpu.pci_address, gpu.name, use->command[0], outcome, quantity);
    }
  }
  for (const Outlier& outlier : report.comparison.outliers)
    add_row(outlier.hostname, outlier.device, outlier.model, outlier.workload, "outlier",
            Quantity{outlier.figure, "ratio", outlier.ratio});
  for (const ComparedRun& run : report.comparison.runs) {
    if (run.has_failed || run.lacks_gpu)
      add_row(run.hostname, "", "", "", run.has_failed ? "failed" : "lacks_gpu", {});
  }
  for (const Pairing& pair : report.comparison.pairs) {
    if (pair.ratio)
      add_row(report.comparison.runs.back().hostname, "", pair.second_device.value_or(""),
              pair.workload, "compared", Quantity{pair.figure, "ratio", *pair.ratio});
  }
  if (rows.empty()) {
    for (const Device& device : report.devices) add_row(host, device.id, device.name, "", "", {});
    if (rows.empty()) add_row(host, "", "", "", "", {});
  }
  return "time,hostname,command,status,device,name,workload,result,figure,size,value,unit\n" + rows;
}

}  // namespace gpucheck::render
