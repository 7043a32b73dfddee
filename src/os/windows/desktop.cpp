#include "gpucheck/os/desktop.hpp"

#include <algorithm>
#include <array>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/terminal.hpp"
#include "gpucheck/os/windows/system.hpp"
#include "win32.hpp"

#include <shlobj.h>
#include <tlhelp32.h>

namespace gpucheck::os {
namespace {

std::vector<PROCESSENTRY32W> all_processes() {
  std::vector<PROCESSENTRY32W> all;
  const Handle snapshot = own(::CreateToolhelp32Snapshot(TH32CS_SNAPPROCESS, 0));
  PROCESSENTRY32W entry{sizeof entry};
  for (BOOL found = ::Process32FirstW(snapshot.get(), &entry); found != 0;
       found = ::Process32NextW(snapshot.get(), &entry))
    all.push_back(entry);
  return all;
}

std::string name_of_parent() {
  const auto all = all_processes();
  const auto self =
      std::ranges::find(all, ::GetCurrentProcessId(), &PROCESSENTRY32W::th32ProcessID);
  if (self == all.end()) return {};
  const auto parent =
      std::ranges::find(all, self->th32ParentProcessID, &PROCESSENTRY32W::th32ProcessID);
  return parent != all.end() ? lower_case(narrow(parent->szExeFile)) : std::string();
}

}  // namespace

std::map<int, std::string> process_names() {
  std::map<int, std::string> names;
  for (const PROCESSENTRY32W& process : all_processes())
    names[static_cast<int>(process.th32ProcessID)] = printable(narrow(process.szExeFile));
  return names;
}

bool was_double_clicked() {
  DWORD on_console = 0;
  if (::GetConsoleProcessList(&on_console, 1) != 1 || !is_terminal(StandardStream::input) ||
      !is_terminal(StandardStream::output))
    return false;
  // `start`, Start-Process and the Task Scheduler also open a window, possibly with no user
  // present.
  constexpr std::array kDesktopPrograms = {
      "explorer.exe",   "7zfm.exe",     "winrar.exe", "winzip64.exe", "bandizip.exe", "peazip.exe",
      "totalcmd64.exe", "totalcmd.exe", "dopus.exe",  "files.exe",    "msedge.exe",   "chrome.exe",
      "firefox.exe",    "brave.exe",    "opera.exe",  "vivaldi.exe"};
  return std::ranges::count(kDesktopPrograms, name_of_parent()) > 0;
}

std::vector<std::filesystem::path> user_folders() {
  std::vector<std::filesystem::path> folders;
  // These follow a folder that OneDrive or the user has moved.
  if (const auto locate = GPUCHECK_SYSTEM(L"shell32.dll", SHGetFolderPathW)) {
    for (const int folder : {CSIDL_DESKTOPDIRECTORY, CSIDL_PERSONAL, CSIDL_PROFILE}) {
      std::array<wchar_t, MAX_PATH> path{};
      if (locate(nullptr, folder, nullptr, SHGFP_TYPE_CURRENT, path.data()) == S_OK)
        folders.emplace_back(path.data());
    }
  }
  std::error_code error;
  if (auto temporary = std::filesystem::temp_directory_path(error); !error)
    folders.push_back(std::move(temporary));
  return folders;
}

}  // namespace gpucheck::os
