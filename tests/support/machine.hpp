#pragma once

// A machine with just the OpenCL drivers that a test gives it, reached through the real loader.

#include <cstdint>
#include <string>
#include <vector>

#include "program.hpp"

namespace gpucheck::test {

/// The script of fakes/fake_driver.cpp.
class FakeDriver {
 public:
  FakeDriver& platform(std::string_view name);
  /// Starts a device of the last platform; the calls below describe it.
  FakeDriver& gpu(std::string_view name);
  FakeDriver& bytes(unsigned key, std::string_view value);
  FakeDriver& text(unsigned key, std::string_view value);
  FakeDriver& number(unsigned key, std::uint32_t value);
  FakeDriver& pci(std::uint32_t bus);
  FakeDriver& reject(unsigned key);
  /// It offers no platform while this variable is set.
  FakeDriver& hidden_by(std::string_view variable);
  /// At open, load, devices, context, build, allocate or launch: crash, crash-beside-pocl, hang,
  /// exit, chatter or error.
  FakeDriver& fault(std::string_view stage, std::string_view kind);

  [[nodiscard]] const std::string& script() const { return script_; }

 private:
  std::string script_;
};

class Machine {
 public:
  /// Without any driver.
  Machine();

  Machine& with_pocl();
  /// Registers it as NAME.icd. Before a fault, it creates the file "reached" in files().
  Machine& with(const FakeDriver& driver, const std::string& name = "fake");
  /// Puts fakes/fault_layer.cpp between gpucheck and the drivers.
  Machine& with_faults(const std::string& faults);
  /// One card at 0000:03:00.0, which fakes/fake_nvml.cpp serves. A later call changes its state.
  Machine& with_nvml(const std::string& state);
  /// fakes/fake_cuda.cpp as `file` of files(), with libcuda.so.1 beside it, and the card of
  /// with_nvml().
  Machine& with_cuda(const std::string& script = "",
                     const std::string& file = "lib/libcuda.so.570.10");
  /// The faults of fakes/fault_layer.cpp, for CUDA alone.
  Machine& with_cuda_faults(const std::string& faults);
  /// A card in sysfs, in a slot that can be seen. `id` is as in "10DE:2335".
  Machine& with_card(const std::string& address, const std::string& driver, const std::string& id);
  Machine& set(const std::string& variable, std::optional<std::string> value);

  [[nodiscard]] const Scratch& files() const { return files_; }

  /// `line` is split at spaces.
  [[nodiscard]] Launch launch(std::string_view line) const;
  [[nodiscard]] Finished run(std::string_view line) const { return test::run(launch(line)); }

 private:
  Scratch files_;
  os::EnvironmentChanges environment_;
};

/// gpucheck with this machine's own drivers.
Launch on_this_machine(std::string_view line);

/// The entry of a JSON array whose `key` is `value`. The test fails if there is none.
Json entry_with(const Json& array, const std::string& key, const std::string& value);

}  // namespace gpucheck::test
