#include "gpucheck/os/system.hpp"

#include <fmt/format.h>

#include <array>
#include <bit>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/windows/system.hpp"
#include "win32.hpp"

#include <wtsapi32.h>

namespace gpucheck::os {

std::optional<std::string> hostname() {
  std::array<wchar_t, 256> name{};
  auto size = static_cast<DWORD>(name.size());
  if (::GetComputerNameExW(ComputerNameDnsHostname, name.data(), &size) == 0) return std::nullopt;
  return printable(narrow(name.data()));
}

std::optional<std::string> os_name() {
  // GetVersionEx reports the real version because the manifest declares support for it.
  OSVERSIONINFOEXW version{sizeof version};
  if (::GetVersionExW(reinterpret_cast<OSVERSIONINFOW*>(&version)) == 0) return std::nullopt;
  constexpr DWORD kFirstOfWindows11 = 22000;  // which still calls itself 10.0
  const char* product = version.wProductType != VER_NT_WORKSTATION   ? "Server"
                        : version.dwBuildNumber >= kFirstOfWindows11 ? "11"
                                                                     : "10";
  std::string name = fmt::format("Windows {} (build {})", product, version.dwBuildNumber);
  if (void* const wine = system_symbol(L"ntdll.dll", "wine_get_version"))
    name += fmt::format(", under Wine {}", printable(reinterpret_cast<const char* (*)()>(wine)()));
  return name;
}

std::optional<std::string> cpu_name(const std::filesystem::path& /*sysroot*/) {
  const auto name =
      registry_text(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\CentralProcessor\0)",
                    L"ProcessorNameString");
  return name ? std::optional(printable(trimmed(*name))) : std::nullopt;
}

// The processor's hypervisor flag says nothing: Windows 11 runs on Hyper-V on real machines too.
bool is_virtual_machine(const std::filesystem::path& /*sysroot*/) {
  std::string maker;
  for (const wchar_t* value : {L"SystemManufacturer", L"SystemProductName"})
    maker +=
        lower_case(registry_text(HKEY_LOCAL_MACHINE, LR"(HARDWARE\DESCRIPTION\System\BIOS)", value)
                       .value_or("")) +
        ' ';
  return std::ranges::any_of(std::array{"virtual", "vmware", "qemu", "kvm", "xen", "parallels",
                                        "amazon ec2", "google compute"},
                             [&](const char* sign) { return contains(maker, sign); });
}

std::optional<std::uint64_t> physical_memory_bytes() {
  MEMORYSTATUSEX memory{sizeof memory};
  if (::GlobalMemoryStatusEx(&memory) == 0) return std::nullopt;
  return memory.ullTotalPhys;
}

// Of the process's own processor group, which has at most 64.
unsigned usable_cpus() {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  ::GetProcessAffinityMask(::GetCurrentProcess(), &allowed, &all);
  return allowed != 0 ? std::popcount(allowed)
                      : std::max<DWORD>(1, ::GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
}

CoreTimes core_times() { return {}; }

bool is_root() {
  HANDLE opened = nullptr;
  if (::OpenProcessToken(::GetCurrentProcess(), TOKEN_QUERY, &opened) == 0) return false;
  const Handle token(opened);
  TOKEN_ELEVATION elevation{};
  DWORD size = 0;
  ::GetTokenInformation(opened, TokenElevation, &elevation, sizeof elevation, &size);
  return elevation.TokenIsElevated != 0;
}

std::optional<std::string> user_name() {
  std::array<wchar_t, 257> name{};
  auto size = static_cast<DWORD>(name.size());
  if (::GetUserNameW(name.data(), &size) == 0) return std::nullopt;
  return printable(narrow(name.data()));
}

std::optional<std::filesystem::path> private_directory(const std::string& name) {
  std::error_code error;
  const auto folder =
      std::filesystem::temp_directory_path(error) / name;  // each user has their own
  if (!error) create_directory(folder, error);
  return error ? std::nullopt : std::optional(folder);
}

std::filesystem::path system_directory() {
  std::array<wchar_t, MAX_PATH> path{};
  ::GetSystemDirectoryW(path.data(), MAX_PATH);
  return path.data();
}

bool is_remote_session() {
  const auto query = GPUCHECK_SYSTEM(L"wtsapi32.dll", WTSQuerySessionInformationW);
  const auto release = GPUCHECK_SYSTEM(L"wtsapi32.dll", WTSFreeMemory);
  wchar_t* answer = nullptr;
  DWORD bytes = 0;
  if (query == nullptr || release == nullptr ||
      query(WTS_CURRENT_SERVER_HANDLE, WTS_CURRENT_SESSION, WTSClientProtocolType, &answer,
            &bytes) == 0)
    return false;
  const bool is_remote = bytes >= sizeof(USHORT) && *answer != 0;  // 0 is the console
  release(answer);
  return is_remote;
}

std::vector<std::pair<std::string, std::optional<std::uint32_t>>> registry_values(
    const std::string& key) {
  std::vector<std::pair<std::string, std::optional<std::uint32_t>>> values;
  HKEY opened = nullptr;
  if (::RegOpenKeyExW(HKEY_LOCAL_MACHINE, wide(key).c_str(), 0, KEY_READ, &opened) != ERROR_SUCCESS)
    return values;
  std::wstring name(16384, L'\0');  // the longest that there can be
  for (DWORD index = 0;; ++index) {
    auto size = static_cast<DWORD>(name.size());
    if (::RegEnumValueW(opened, index, name.data(), &size, nullptr, nullptr, nullptr, nullptr) !=
        ERROR_SUCCESS)
      break;
    std::uint32_t number = 0;
    DWORD bytes = sizeof number;
    const bool is_number = ::RegGetValueW(opened, nullptr, name.c_str(), RRF_RT_REG_DWORD, nullptr,
                                          &number, &bytes) == ERROR_SUCCESS;
    values.emplace_back(narrow({name.data(), size}),
                        is_number ? std::optional(number) : std::nullopt);
  }
  ::RegCloseKey(opened);
  return values;
}

std::optional<std::filesystem::path> package_directory(const std::string& family) {
  // From appmodel.h, which MinGW lacks.
  LONG WINAPI GetPackagesByPackageFamily(PCWSTR, UINT32*, PWSTR*, UINT32*, WCHAR*);
  LONG WINAPI GetPackagePathByFullName(PCWSTR, UINT32*, PWSTR);
  constexpr const wchar_t* kAppModel = L"kernel.appcore.dll";
  const auto list = GPUCHECK_SYSTEM(kAppModel, GetPackagesByPackageFamily);
  const auto locate = GPUCHECK_SYSTEM(kAppModel, GetPackagePathByFullName);
  std::array<PWSTR, 8> names{};
  std::array<wchar_t, 2048> text{};
  std::array<wchar_t, 1024> path{};
  auto count = static_cast<UINT32>(names.size());
  auto text_size = static_cast<UINT32>(text.size());
  auto path_size = static_cast<UINT32>(path.size());
  if (list == nullptr || locate == nullptr ||
      list(wide(family).c_str(), &count, names.data(), &text_size, text.data()) != ERROR_SUCCESS ||
      count == 0 || locate(names[0], &path_size, path.data()) != ERROR_SUCCESS)
    return std::nullopt;
  return path.data();
}

}  // namespace gpucheck::os
