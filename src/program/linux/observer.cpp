#include "gpucheck/program/observer.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/mman.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cstring>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/files.hpp"
#include "gpucheck/os/posix/descriptor.hpp"
#include "gpucheck/os/system.hpp"
#include "observer/journal.hpp"

namespace gpucheck::program {

// Defined in the file that observer/embed.cmake generates.
std::string_view observer_image();

namespace {

// The observed program can write anything to the journal, so its text is untrusted.
template <std::size_t Size>
std::string text_of(const std::array<char, Size>& bytes) {
  return printable({bytes.data(), ::strnlen(bytes.data(), Size)});
}

}  // namespace

struct Observer::State {
  ~State() {
    if (journal != nullptr) ::munmap(journal, sizeof *journal);
    if (!journal_path.empty()) ::unlink(journal_path.c_str());
  }

  std::string library_path, journal_path;
  observer::Journal* journal = nullptr;
};

Observer::Observer() : state_(std::make_unique<State>()) {
  const auto folder = os::private_directory(observer::kFolderName);
  struct statvfs mount {};
  if (!folder || contains(folder->string(), ":") || ::statvfs(folder->c_str(), &mount) != 0 ||
      (mount.f_flag & ST_NOEXEC) != 0)
    throw std::system_error(std::make_error_code(std::errc::permission_denied),
                            "cannot load a library from TMPDIR (it may be mounted noexec)");

  // The library is never deleted. Otherwise the linker would print an error whenever a process that
  // outlives the command starts a program.
  state_->library_path =
      *folder / fmt::format("{:x}.so", std::hash<std::string_view>()(observer_image()));
  os::OutputFile(state_->library_path).write(observer_image());

  std::string path = *folder / "journal-XXXXXX";
  const os::Descriptor file(::mkostemp(path.data(), O_CLOEXEC));
  if (!file.is_open()) os::throw_last_error("mkostemp");
  state_->journal_path = path;
  // Allocate now, or a full disk would kill the program with SIGBUS at its next event.
  if (const int error = ::posix_fallocate(file.number(), 0, sizeof(observer::Journal)))
    throw std::system_error(error, std::generic_category());
  void* const memory =
      ::mmap(nullptr, sizeof(observer::Journal), PROT_READ, MAP_SHARED, file.number(), 0);
  if (memory == MAP_FAILED) os::throw_last_error("mmap");
  state_->journal = static_cast<observer::Journal*>(memory);
}

Observer::~Observer() = default;

os::EnvironmentChanges Observer::environment() const {
  std::vector<std::string> auditors = split(os::environment_variable("LD_AUDIT").value_or(""), ":");
  if (std::ranges::count(auditors, state_->library_path) == 0)
    auditors.push_back(state_->library_path);
  return {{"LD_AUDIT", joined(auditors, ":")}, {observer::kJournalVariable, state_->journal_path}};
}

void Observer::poll() {}  // the observed processes write to the journal themselves

LaunchCounts Observer::launches() const {
  const observer::Journal& journal = *state_->journal;
  return {journal.gpu_launches, journal.other_launches,
          std::chrono::steady_clock::time_point(std::chrono::nanoseconds(journal.first_launch_ns))};
}

std::vector<ObservedEvent> Observer::events() const {
  std::vector<ObservedEvent> all;
  for (const auto* records : {&state_->journal->processes, &state_->journal->calls}) {
    for (const observer::Record& record : *records) {
      if (const EventKind kind = record.kind; kind != EventKind::none)
        all.push_back({kind, record.process, record.value, text_of(record.name),
                       text_of(record.text), record.launches});
    }
  }
  return all;
}

bool Observer::is_complete() const {
  const observer::Journal& journal = *state_->journal;
  return journal.process_count <= journal.processes.size() &&
         journal.call_count <= journal.calls.size();
}

}  // namespace gpucheck::program
