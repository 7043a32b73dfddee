#pragma once

#include <vector>

#include "gpucheck/os/process.hpp"
#include "win32.hpp"

namespace gpucheck::os {

/// A job object: processes, and all their descendants, that are accounted and terminated together.
class Job {
 public:
  /// `limits` are JOB_OBJECT_LIMIT_ flags.
  explicit Job(DWORD limits);

  /// Lets its processes request a breakaway, as they can under a shell. They leave only an inner
  /// job, and stay in this one.
  void tolerate_breakaway();

  /// The process is in the job from its first instruction. With `streams` it inherits those handles
  /// alone, the first as stdin and the second as stdout and stderr. Throws std::system_error.
  [[nodiscard]] Handle start(const Command& command, DWORD flags,
                             std::vector<HANDLE> streams) const;

  [[nodiscard]] std::vector<int> living() const;
  [[nodiscard]] std::chrono::duration<double> cpu_time() const;
  void kill(UINT exit_code) const;

 private:
  Handle job_;
  Handle inner_;  // the nested job that processes break away from
};

/// The exit status, if the process ends within `limit`.
std::optional<ExitStatus> exit_status_of(HANDLE process, std::chrono::milliseconds limit);

/// The living processes of the UserProcess.
std::vector<int> user_process_tree();

/// As CreateProcess takes them.
std::wstring environment_block(const EnvironmentChanges& changes);
std::wstring command_line_of(const Command& command);
bool is_batch_file(const std::filesystem::path& program);

}  // namespace gpucheck::os
