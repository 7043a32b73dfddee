#include "properties.hpp"

#include <elf.h>
#include <fmt/format.h>

#include <cmath>
#include <fstream>

#include "apis/opencl/icd_registry.hpp"
#include "gpucheck/analysis/expected_nodes.hpp"
#include "gpucheck/model/arguments.hpp"
#include "gpucheck/model/errors.hpp"
#include "gpucheck/model/text.hpp"
#include "gpucheck/occupancy/compiler_reports.hpp"
#include "gpucheck/os/memory.hpp"
#include "gpucheck/os/pci.hpp"
#include "gpucheck/render/formats.hpp"
#include "gpucheck/saved/saved_runs.hpp"
#include "gpucheck/worker/message.hpp"
#include "support/saved.hpp"
#include "telemetry/linux/fdinfo.hpp"

namespace gpucheck::test {
namespace {

void holds(bool truth, const char* property) {
  if (!truth) throw std::logic_error(property);
}

bool is_printable(std::string_view text) { return printable(text) == text; }

bool check_nodes(std::string_view bytes) {
  analysis::ExpectedNodes nodes;
  try {
    nodes.add({"--flag", bytes});
  } catch (const UsageError& error) {
    holds(is_printable(error.what()), "a refusal is one line");
    return false;
  }
  holds(nodes.count > 0U || !nodes.names.empty(), "some node is expected");
  for (const std::string& name : nodes.names)
    holds(!name.empty() && is_printable(name) && !contains(name, "["), "a name is plain text");
  return true;
}

bool check_quantities(std::string_view bytes) {
  const Argument argument{"--flag", bytes};
  const auto accepts = [&](const auto& parse) {
    try {
      parse();
    } catch (const UsageError& error) {
      holds(is_printable(error.what()) && contains(error.what(), "--flag"),
            "a refusal is one line that names the flag");
      return 0;
    }
    holds(!contains(bytes, ","), "a comma is never read past");
    return 1;
  };
  const int accepted =
      accepts([&] {
        const double value = parse_real(argument, -5, 1e9);
        holds(value >= -5 && value <= 1e9, "a number is in its range");
        holds(parse_real({"", fmt::to_string(value)}, -5, 1e9) == value, "a number reads back");
      }) +
      accepts([&] {
        const std::uint64_t count = parse_count(argument, 1, UINT64_MAX);
        holds(count >= 1 && !contains(bytes.substr(0, 1), "-"), "a count is positive");
        holds(parse_count({"", std::to_string(count)}, 1, UINT64_MAX) == count,
              "a count reads back");
      }) +
      accepts([&] {
        const Seconds time = parse_duration(argument, Seconds(0.001), Seconds(1e6));
        holds(time >= Seconds(0.001) && time <= Seconds(1e6), "a duration is in its range");
      }) +
      accepts([&] {
        holds(std::abs(parse_percent(argument, 0, 100) - 50) <= 50, "a share is in its range");
      }) +
      accepts([&] {
        holds(parse_bytes(argument, 1 << 20, UINT64_MAX, "a size") >= 1 << 20,
              "a size is in its range");
      });
  return accepted > 0;
}

bool check_icd(std::string_view bytes) {
  const std::string meant = icd::name_meant_by(bytes);
  holds(meant.find_first_of(std::string_view("\r\n\0", 3)) == std::string::npos,
        "a library's name is on one line");
  for (const bool is_ocl_icd : {true, false}) {
    holds(bytes.starts_with(icd::name_read_from({.is_ocl_icd = is_ocl_icd}, bytes)),
          "a loader reads from the start");
  }
  return !meant.empty();
}

// Every file that is read holds the same bytes.
bool check_sysfs(std::string_view bytes) {
  static const Scratch root;
  static const std::string card = "sys/bus/pci/devices/0000:03:00.0/";
  static const std::string source = [] {
    std::string path = root.write("content", "");
    for (const std::string& file :
         {card + "uevent", card + "gpu_busy_percent", card + "pp_dpm_sclk",
          card + "ras/umc_err_count", card + "current_link_speed", card + "max_link_width",
          card + "hwmon/hwmon0/pwm1", card + "hwmon/hwmon0/temp1_input",
          card + "hwmon/hwmon0/energy1_input", card + "drm/card0/gt_act_freq_mhz",
          std::string("proc/meminfo"), std::string("proc/self/cgroup"),
          std::string("sys/fs/cgroup/memory.max"), std::string("sys/fs/cgroup/memory.stat")}) {
      std::filesystem::remove(root.write(file, ""));
      std::filesystem::create_hard_link(path, root.path(file));
    }
    return path;
  }();
  std::ofstream(source, std::ios::binary) << bytes;

  bool has_value = os::available_memory_bytes(root.path()).has_value();
  for (const os::PciGpu& gpu : os::pci_gpus(root.path()))
    holds(is_printable(gpu.driver.value_or("")), "a driver's name is printable");
  const auto read_link = +[](const std::filesystem::path& folder, GpuReadings& gpu) {
    telemetry::read_pcie_link(folder, false, gpu);
  };
  for (const auto read : {telemetry::read_amd, telemetry::read_intel, read_link}) {
    GpuReadings gpu;
    read(root.path(card), gpu);
    for (const Sensor& sensor : kSensors) {
      const Reading& reading = gpu.*sensor.reading;
      holds(reading.value ? std::isfinite(*reading.value)
                          : !reading.reason.empty() && is_printable(reading.reason),
            "a reading is finite, or has a reason");
      has_value = has_value || reading.value;
    }
  }
  return has_value;
}

bool check_fdinfo(std::string_view bytes) {
  const auto client = telemetry::parse_fdinfo(bytes);
  if (!client) return false;
  const auto is_amount = [](double value) { return std::isfinite(value) && value >= 0; };
  holds(is_printable(client->pci_address) && is_amount(client->memory_bytes.value_or(0)),
        "a client has an address and an amount of memory");
  for (const auto& [name, engine] : client->engines)
    holds(is_amount(engine.busy) && engine.capacity >= 1,
          "an engine's time can be divided by its capacity");
  return true;
}

bool check_compiler_log(std::string_view bytes) {
  const auto reports = occupancy::read_ptxas_log(bytes);
  for (const auto& [name, report] : reports) {
    holds(!name.empty() && contains(bytes, name), "a kernel's name is from the log");
    holds(!report.registers || contains(bytes, fmt::format("{} registers", *report.registers)),
          "so are its registers");
  }
  return !reports.empty();
}

bool check_code_object(std::string_view bytes) {
  const auto reports = occupancy::read_amd_code_object(bytes);
  for (const auto& [name, report] : reports)
    holds(contains(bytes, name), "a kernel's name is from the object");
  return !reports.empty();
}

// What comes out must not depend on how the bytes were cut up on their way.
template <class Read>
bool check_however_cut(std::string_view bytes, const Read& read) {
  const std::vector<std::string> whole = read(std::vector{bytes});
  const std::size_t third = bytes.size() / 3;
  holds(whole == read(std::vector{bytes.substr(0, 1),
                                  bytes.substr(std::min<std::size_t>(1, bytes.size()), third),
                                  bytes.substr(std::min(1 + third, bytes.size()))}),
        "pieces read as the whole does");
  return !whole.empty() && whole.back() != "refused";
}

bool check_messages(std::string_view bytes) {
  return check_however_cut(bytes, [](const std::vector<std::string_view>& pieces) {
    std::vector<std::string> messages;
    worker::Decoder decoder;
    try {
      for (const std::string_view piece : pieces) {
        decoder.feed(piece);
        while (const auto message = decoder.next())
          messages.push_back(worker::encode(message->kind, message->body, message->payload));
      }
    } catch (const worker::ProtocolError&) {
      messages = {"refused"};
    }
    return messages;
  });
}

bool check_saved_runs(std::string_view bytes) {
  return check_however_cut(bytes, [](const std::vector<std::string_view>& pieces) {
    std::vector<std::string> pages;
    saved::DocumentSplitter splitter([&](std::string_view document) {
      const Report run = saved::parse_run(document);
      pages.push_back(render::html(run) + render::csv(run) + render::junit(run) +
                      render::prometheus(run));
      holds(!contains(pages.back(), "\x1b"), "no escape sequence gets through");
    });
    try {
      for (const std::string_view piece : pieces) splitter.feed(piece);
      splitter.finish();
    } catch (const UsageError& error) {
      holds(is_printable(error.what()), "a refusal is one line");
      pages = {"refused"};
    }
    return pages;
  });
}

std::string code_object() {
  const auto bytes_of = [](const auto& record) {
    return std::string(reinterpret_cast<const char*>(&record), sizeof record);
  };
  std::string metadata;
  Json::to_msgpack(
      {{"amdhsa.kernels",
        Json::array({{{".name", "k"}, {".vgpr_count", 24}, {".vgpr_spill_count", 2}}})}},
      metadata);
  const std::string note = bytes_of(Elf64_Nhdr{7, static_cast<Elf64_Word>(metadata.size()), 32}) +
                           std::string("AMDGPU\0\0", 8) + metadata;
  const Elf64_Ehdr header{.e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3},
                          .e_machine = EM_AMDGPU,
                          .e_shoff = sizeof header,
                          .e_shentsize = sizeof(Elf64_Shdr),
                          .e_shnum = 1};
  return bytes_of(header) +
         bytes_of(Elf64_Shdr{.sh_type = SHT_NOTE,
                             .sh_offset = sizeof header + sizeof(Elf64_Shdr),
                             .sh_size = note.size()}) +
         note;
}

}  // namespace

std::vector<Parser> parsers() {
  std::vector<std::string> runs;
  for (const char* name : {"no-gpu", "occupancy", "stress", "together", "watch"})
    runs.push_back(contents_of(saved_path(name)));
  runs.push_back("1: " + runs[0] + saved::tagged_lines(runs[1], 2));
  return {
      {"quantities",
       {"0.06", "-1e-3", "1.5Mi", "18446744073709551615", "500ms", "2 h", "90%", "4GiB"},
       check_quantities},
      {"nodes", {"64", "gpu[01-04,07],login", "node/a\r\nnode/b.example.org\n"}, check_nodes},
      {"icd",
       {"libnvidia-opencl.so.1\n", "\xEF\xBB\xBF# note\r\n\"/opt/lib x.so\" # why\r\n"},
       check_icd},
      {"sysfs",
       {"53000\n", "1e305\n", "16.0 GT/s PCIe\n", "0: 500Mhz\n1: 2482Mhz *\n", "ue: 0\nce: 12\n",
        "DRIVER=amdgpu\nPCI_CLASS=30000\nPCI_ID=1002:744C\n", "MemAvailable: 8000 kB\n0::/a/b\n"},
       check_sysfs},
      {"fdinfo",
       {"drm-client-id:\t7\ndrm-pdev:\t0000:03:00.0\ndrm-engine-gfx:\t1200 "
        "ns\ndrm-engine-capacity-gfx:\t2\ndrm-memory-vram:\t1e300 "
        "MiB\ndrm-cycles-rcs:\t5\ndrm-total-cycles-rcs:\t9\n"},
       check_fdinfo},
      {"compiler_log",
       {"ptxas info : Compiling entry function 'k' for 'sm_90'\nptxas info : Function properties "
        "for k\n 8 bytes spill stores\nptxas info : Used 40 registers, 1024 bytes smem\n"},
       check_compiler_log},
      {"code_object", {code_object()}, check_code_object},
      {"messages",
       {worker::encode(worker::Kind::data, {{"a", {1, 2.5, "x"}}}, "payload") +
        worker::encode(worker::Kind::progress, 0.5)},
       check_messages},
      {"saved_runs", runs, check_saved_runs}};
}

}  // namespace gpucheck::test
