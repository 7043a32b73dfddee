// Re-executes the program, before any of its code has run, if it cannot run safely under the
// observer as it is.

#include <gnu/libc-version.h>
#include <sys/auxv.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstring>
#include <span>

#include "dynamic_section.hpp"
#include "notes.hpp"

namespace gpucheck::program::observer {
namespace {

constexpr std::string_view kTunablesVariable = "GLIBC_TUNABLES=";
constexpr std::string_view kAuditVariable = "LD_AUDIT=";
constexpr std::string_view kTlsTunable = "glibc.rtld.optional_static_tls=";
constexpr std::size_t kDefaultTlsBytes = 512;

char** arguments = nullptr;
char** environment = nullptr;

[[gnu::constructor]] void keep_arguments(int /*count*/, char** its_arguments,
                                         char** its_environment) {
  arguments = its_arguments;
  environment = its_environment;
}

// `variable` ends in '='.
std::string_view value_of(std::string_view variable) {
  for (char** entry = environment; entry != nullptr && *entry != nullptr; ++entry) {
    if (std::string_view(*entry).starts_with(variable)) return *entry + variable.size();
  }
  return {};
}

// An environment variable whose value is a colon-separated list.
class ListVariable {
 public:
  explicit ListVariable(std::string_view name) : name_(name) { append(name); }

  void add(std::string_view item) {
    if (size_ > name_.size()) append(":");
    append(item);
  }

  void append(std::string_view text) {
    if (size_ + text.size() < text_.size()) std::copy(text.begin(), text.end(), &text_[size_]);
    size_ += text.size();
  }

  // Returns only if the program cannot be started again.
  void restart_program() {
    static std::array<char, 4096> program;
    static std::array<char*, 8192> changed;
    // Where the linker was run as a command, it has removed its own arguments.
    const bool is_linker_command = ::getauxval(AT_BASE) == 0;
    if (size_ >= text_.size() || environment == nullptr || is_linker_command ||
        ::readlink("/proc/self/exe", program.data(), program.size() - 1) <= 0)
      return;
    std::size_t count = 0;
    if (size_ > name_.size()) changed[count++] = text_.data();
    for (char** entry = environment; *entry != nullptr; ++entry) {
      if (count + 1 == changed.size()) return;
      if (!std::string_view(*entry).starts_with(name_)) changed[count++] = *entry;
    }
    note(EventKind::executing, {}, program.data());
    ::execve(program.data(), arguments, changed.data());
    note(EventKind::not_executed);
  }

 private:
  std::string_view name_;
  std::array<char, 4096> text_{};
  std::size_t size_ = 0;
};

// On aarch64 the static linker does not set DF_STATIC_TLS, so the relocations are checked too.
bool needs_static_tls(const link_map& library) {
  return (dynamic_value(library, DT_FLAGS) & DF_STATIC_TLS) != 0 ||
         std::ranges::any_of(data_relocations(library), [](const Elf64_Rela& relocation) {
           return ELF64_R_TYPE(relocation.r_info) == R_AARCH64_TLS_TPREL;
         });
}

std::size_t static_tls_bytes(const link_map& library) {
  if (!needs_static_tls(library) || library.l_addr == 0) return 0;
  // NOLINTBEGIN(performance-no-int-to-ptr): a library's header lies at its base
  const auto* const header = reinterpret_cast<const Elf64_Ehdr*>(library.l_addr);
  const std::span segments(reinterpret_cast<const Elf64_Phdr*>(library.l_addr + header->e_phoff),
                           header->e_phnum);
  // NOLINTEND(performance-no-int-to-ptr)
  const auto tls = std::find_if(segments.begin(), segments.end(),
                                [](const Elf64_Phdr& one) { return one.p_type == PT_TLS; });
  return tls != segments.end() ? tls->p_memsz + tls->p_align : 0;
}

// The tunable came with glibc 2.32. RHEL 8 has it too, along with the newer audit interface.
bool has_tls_tunable() {
  return !has_old_linker() || ::strverscmp(::gnu_get_libc_version(), "2.32") >= 0;
}

}  // namespace

void restart_unobserved(BlindSpot reason) {
  note_blind_spot(reason);
  ListVariable others(kAuditVariable);
  bool is_listed = false;
  for (std::string_view rest = value_of(kAuditVariable); !rest.empty();) {
    const std::string_view auditor(rest.data(), std::min(rest.find(':'), rest.size()));
    rest.remove_prefix(std::min(auditor.size() + 1, rest.size()));
    if (auditor.find(kFolderName) == std::string_view::npos) {
      others.add(auditor);
    } else {
      is_listed = true;
    }
  }
  // If the observer was not in the list, restarting would loop forever.
  if (is_listed) others.restart_program();
}

// Under LD_AUDIT, glibc before 2.40 sizes the static thread-local storage before it has seen the
// program's libraries. It then refuses to load one that needs more than its spare kilobyte or so,
// such as jemalloc or ThreadSanitizer.
void make_room_for_tls(const link_map& library) {
  static std::size_t needed = 0;
  needed += static_tls_bytes(library);
  if (needed <= kDefaultTlsBytes) return;
  if (!has_tls_tunable()) return restart_unobserved(BlindSpot::static_tls);

  const std::string_view tunables = value_of(kTunablesVariable);
  std::size_t granted = 0;
  if (const std::size_t last = tunables.rfind(kTlsTunable); last != std::string_view::npos)
    std::from_chars(tunables.data() + last + kTlsTunable.size(), tunables.data() + tunables.size(),
                    granted);
  if (granted >= needed) return;
  std::array<char, 20> digits{};
  ListVariable larger(kTunablesVariable);
  larger.add(tunables);
  larger.add(kTlsTunable);
  larger.append(
      {digits.data(), std::to_chars(digits.begin(), digits.end(), needed + kDefaultTlsBytes).ptr});
  larger.restart_program();
}

}  // namespace gpucheck::program::observer
