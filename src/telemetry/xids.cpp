// The meanings and the remedies follow NVIDIA's Xid catalogue.

#include <algorithm>
#include <charconv>
#include <set>
#include <system_error>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/kernel_log.hpp"
#include "health_rules.hpp"

namespace gpucheck::telemetry {
namespace {

// In order of increasing severity.
enum class XidKind { application, harmless, wear, unknown, inspect, reset, restart };

struct XidRow {
  unsigned first, last;
  XidKind kind;
  const char* meaning;
};

XidRow row_of(unsigned code) {
  using enum XidKind;
  constexpr std::array<XidRow, 23> kRows = {
      {{8, 8, application, "a program's kernel stopped"},
       {13, 13, application, "a program's kernel faulted"},
       {31, 31, application, "a program used a bad address"},
       {32, 32, application, "a program's commands were invalid"},
       {43, 43, application, "a program was stopped for its own fault"},
       {45, 45, harmless, "clean-up after an error or an ended program"},
       {48, 48, reset, "a double-bit memory error"},
       {54, 54, inspect, "a power cable is not connected"},
       {62, 62, reset, "its microcontroller halted"},
       {63, 63, wear, "bad memory was marked for remapping"},
       {64, 64, reset, "bad memory could not be marked"},
       {68, 69, application, "a program's video or graphics work faulted"},
       {74, 74, inspect, "an NVLink error"},
       {79, 79, restart, "it fell off the bus"},
       {92, 92, wear, "many corrected memory errors"},
       {94, 94, inspect, "a memory error that hit one program"},
       {95, 95, reset, "a memory error that was not contained"},
       {109, 109, inspect, "a context switch timed out"},
       {119, 120, reset, "its firmware failed"},
       {140, 140, reset, "an unrecovered memory error"},
       {143, 143, reset, "it failed to start up"},
       {144, 150, inspect, "an NVLink error"},
       {154, 154, harmless, "its recovery action changed"}}};
  for (const XidRow& row : kRows) {
    if (code >= row.first && code <= row.last) return row;
  }
  return {code, code, unknown, "not one that gpucheck knows"};
}

// "NVRM: Xid (PCI:0000:05:00): 79, ...". Old drivers leave out "PCI:", and MIG adds to the address.
std::optional<Xid> xid_in(const os::LogRecord& record) {
  constexpr std::string_view kLead = "NVRM: Xid (";
  std::string_view text = record.text;
  if (!text.starts_with(kLead)) return std::nullopt;
  text.remove_prefix(kLead.size());
  if (text.starts_with("PCI:")) text.remove_prefix(4);
  const std::size_t end = text.find("): ");
  if (end == std::string_view::npos) return std::nullopt;
  Xid xid{record.sequence, lower_case(text.substr(0, text.find_first_of(" .)"))) + ".0"};
  std::from_chars(text.data() + end + 3, text.data() + text.size(), xid.code);
  return xid.code > 0 ? std::optional(xid) : std::nullopt;
}

}  // namespace

XidLog read_xids(const std::filesystem::path& sysroot) {
  std::vector<os::LogRecord> records;
  try {
    records = os::kernel_log(sysroot);
  } catch (const std::system_error& error) {
    if (error.code() == std::errc::not_supported)
      return {.problem = "only Linux's driver logs Xids"};
    return {.problem = fmt::format("the kernel's log cannot be read: {}", error.what())};
  }
  XidLog log{.is_whole = records.empty() || records[0].sequence == 0};
  bool is_of_driver = false;
  for (const os::LogRecord& record : records) {
    is_of_driver = is_of_driver || contains(record.text, "NVRM:");
    if (const auto xid = xid_in(record)) log.xids.push_back(*xid);
  }
  // The driver logs a message when it loads. A complete log without one is not the host's: a
  // sandbox may show its own.
  if (log.is_whole && !is_of_driver)
    log.problem = "the kernel log visible here has no messages from the driver";
  return log;
}

Meaning meaning_of_xids(const std::vector<Xid>& xids, std::size_t first_new,
                        const GpuReadings& gpu) {
  // An earlier Xid may have been fixed by a reset, which does not clear the log.
  const auto is_bad = [&](std::size_t i) {
    return row_of(xids[i].code).kind > (i >= first_new ? XidKind::harmless : XidKind::wear);
  };
  const auto rank = [&](std::size_t i) {
    return std::tuple(is_bad(i), i >= first_new, row_of(xids[i].code).kind);
  };
  std::size_t worst = 0;
  std::set<unsigned> others;
  for (std::size_t i = 0; i < xids.size(); ++i) {
    if (rank(i) > rank(worst)) worst = i;
    others.insert(xids[i].code);
  }
  const unsigned code = xids.at(worst).code;
  const XidRow row = row_of(code);
  const bool is_new = worst >= first_new;
  others.erase(code);
  std::string detail =
      fmt::format("logged Xid {} {} this run: {}", code, is_new ? "during" : "before", row.meaning);
  if (!others.empty()) detail += fmt::format(" (also Xid {})", joined(others, ", "));
  if (!is_bad(worst)) return {detail};
  if (is_new && row.kind >= XidKind::reset)
    return {detail, Code::gpu_needs_reset,
            row.kind == XidKind::reset ? reset_advice(gpu) : kRestartAdvice};
  return {
      detail, Code::xid_logged,
      "If it comes back after the machine is restarted, show these lines to the card's seller or "
      "provider:\n$ sudo dmesg | grep Xid"};
}

}  // namespace gpucheck::telemetry
