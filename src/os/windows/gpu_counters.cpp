#include "gpucheck/os/windows/gpu_counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <span>
#include <stdexcept>

#include "gpucheck/model/text.hpp"
#include "win32.hpp"

#include <pdh.h>
#include <pdhmsg.h>

#define GPUCHECK_PDH(name, ...) call_pdh(GPUCHECK_SYSTEM(L"pdh.dll", name), __VA_ARGS__)

namespace gpucheck::os {
namespace {

template <class Function, class... Arguments>
DWORD call_pdh(Function* function, Arguments... arguments) {
  if (function == nullptr)
    throw std::runtime_error("performance counters (pdh.dll) are not available");
  return function(arguments...);
}

void require(DWORD status) {
  if (status != ERROR_SUCCESS)
    throw std::runtime_error(
        fmt::format("Windows provides no GPU performance counters (0x{:08X})", status));
}

// "pid_1234_luid_0x00000000_0x0000D1B3_phys_0_eng_5_engtype_Cuda", or a part of that.
struct Instance {
  std::string name;
  double value = 0;

  [[nodiscard]] std::string after(std::string_view label) const {
    const std::size_t start = lower_case(name).find(label);
    return start != std::string::npos ? name.substr(start + label.size()) : std::string();
  }

  [[nodiscard]] static std::uint64_t number_in(const std::string& text, int base) {
    std::uint64_t number = 0;
    std::from_chars(text.data(), text.data() + text.size(), number, base);
    return number;
  }

  [[nodiscard]] int process() const { return static_cast<int>(number_in(after("pid_"), 10)); }

  [[nodiscard]] std::uint64_t luid() const {
    const Instance halves{after("luid_0x")};
    return number_in(halves.name, 16) << 32 | number_in(halves.after("_0x"), 16);
  }

  [[nodiscard]] std::string engine() const {
    return fmt::format("{}.{}", number_in(after("phys_"), 10), number_in(after("_eng_"), 10));
  }
};

std::vector<Instance> instances_of(PDH_HCOUNTER counter) {
  if (counter == nullptr) return {};
  DWORD bytes = 0;
  DWORD count = 0;
  std::vector<PDH_FMT_COUNTERVALUE_ITEM_W> items;  // their names follow them
  const auto fetch = [&] {
    return GPUCHECK_PDH(PdhGetFormattedCounterArrayW, counter, PDH_FMT_DOUBLE | PDH_FMT_NOCAP100,
                        &bytes, &count, items.data());
  };
  DWORD status = fetch();
  if (status == static_cast<DWORD>(PDH_MORE_DATA)) {
    items.resize(bytes / sizeof items[0] + 1);
    status = fetch();
  }
  // These are not errors: an idle GPU may have no instances, and a process that starts or exits
  // invalidates only its own.
  constexpr std::array kOfInstances = {PDH_NO_DATA,
                                       PDH_CSTATUS_NO_INSTANCE,
                                       PDH_INVALID_DATA,
                                       PDH_CSTATUS_INVALID_DATA,
                                       PDH_CALC_NEGATIVE_VALUE,
                                       PDH_CALC_NEGATIVE_TIMEBASE,
                                       PDH_CALC_NEGATIVE_DENOMINATOR};
  if (std::ranges::none_of(kOfInstances,
                           [&](auto code) { return status == static_cast<DWORD>(code); }))
    require(status);
  std::vector<Instance> instances;
  for (const auto& item : std::span(items).first(std::min<std::size_t>(count, items.size()))) {
    if (item.szName == nullptr) continue;
    // Utilization needs two samples, so a new process has no valid value yet.
    if (item.FmtValue.CStatus == PDH_CSTATUS_VALID_DATA ||
        item.FmtValue.CStatus == PDH_CSTATUS_NEW_DATA)
      instances.push_back({printable(narrow(item.szName)), item.FmtValue.doubleValue});
  }
  return instances;
}

void add_to(std::optional<double>& sum, double part) { sum = sum.value_or(0) + part; }

}  // namespace

struct GpuCounters::State {
  PDH_HQUERY query = nullptr;
  std::unique_ptr<void, decltype(&PdhCloseQuery)> closer{nullptr, nullptr};
  PDH_HCOUNTER engines = nullptr;
  PDH_HCOUNTER process_dedicated = nullptr, process_shared = nullptr;
  PDH_HCOUNTER adapter_dedicated = nullptr, adapter_shared = nullptr;
};

GpuCounters::GpuCounters() : state_(std::make_unique<State>()) {
  require(GPUCHECK_PDH(PdhOpenQueryW, nullptr, 0U, &state_->query));
  state_->closer = {state_->query, GPUCHECK_SYSTEM(L"pdh.dll", PdhCloseQuery)};
  // By their English names, whatever the language of Windows.
  const auto add = [&](const wchar_t* path, PDH_HCOUNTER& counter) {
    const DWORD status = GPUCHECK_PDH(PdhAddEnglishCounterW, state_->query, path, 0U, &counter);
    if (status != ERROR_SUCCESS) counter = nullptr;
    return status;
  };
  require(add(LR"(\GPU Engine(*)\Utilization Percentage)", state_->engines));
  add(LR"(\GPU Process Memory(*)\Dedicated Usage)", state_->process_dedicated);
  add(LR"(\GPU Process Memory(*)\Shared Usage)", state_->process_shared);
  add(LR"(\GPU Adapter Memory(*)\Dedicated Usage)", state_->adapter_dedicated);
  add(LR"(\GPU Adapter Memory(*)\Shared Usage)", state_->adapter_shared);
  GPUCHECK_PDH(PdhCollectQueryData, state_->query);
}

GpuCounters::~GpuCounters() = default;

std::map<std::uint64_t, AdapterCounters> GpuCounters::read() const {
  require(GPUCHECK_PDH(PdhCollectQueryData, state_->query));
  std::map<std::uint64_t, AdapterCounters> adapters;
  const auto process = [&](const Instance& one) -> ProcessCounters& {
    return adapters[one.luid()].processes[one.process()];
  };
  for (const Instance& one : instances_of(state_->engines))
    process(one).engines[one.engine()] = {one.after("engtype_"), one.value};
  for (const Instance& one : instances_of(state_->process_dedicated))
    add_to(process(one).dedicated_bytes, one.value);
  for (const Instance& one : instances_of(state_->process_shared))
    add_to(process(one).shared_bytes, one.value);
  for (const Instance& one : instances_of(state_->adapter_dedicated))
    add_to(adapters[one.luid()].dedicated_bytes, one.value);
  for (const Instance& one : instances_of(state_->adapter_shared))
    add_to(adapters[one.luid()].shared_bytes, one.value);
  return adapters;
}

}  // namespace gpucheck::os
