#include "gpucheck/os/files.hpp"

#include <algorithm>
#include <array>

#include "gpucheck/os/interrupts.hpp"
#include "win32.hpp"

namespace gpucheck::os {
namespace {

[[noreturn]] void throw_system_error(std::errc why) {
  throw std::system_error(std::make_error_code(why));
}

Handle open_file(const std::wstring& path, DWORD access, DWORD disposition) {
  Handle file = own(::CreateFileW(path.c_str(), access,
                                  FILE_SHARE_READ | FILE_SHARE_WRITE | FILE_SHARE_DELETE, nullptr,
                                  disposition, FILE_ATTRIBUTE_NORMAL, nullptr));
  if (file) return file;
  const DWORD error = ::GetLastError();
  const DWORD attributes = ::GetFileAttributesW(path.c_str());
  if (attributes != INVALID_FILE_ATTRIBUTES && (attributes & FILE_ATTRIBUTE_DIRECTORY) != 0)
    throw_system_error(std::errc::is_a_directory);
  throw std::system_error(static_cast<int>(error), std::system_category());
}

// Windows expands device names such as NUL to paths that start with \\.\ .
std::wstring full_path_of(const std::filesystem::path& path) {
  std::wstring full(::GetFullPathNameW(path.c_str(), 0, nullptr, nullptr), L'\0');
  full.resize(
      ::GetFullPathNameW(path.c_str(), static_cast<DWORD>(full.size()), full.data(), nullptr));
  if (full.empty()) throw_last_error("GetFullPathName");
  return full;
}

// A temporary file next to `target`. It is deleted unless it is renamed to the target.
class TemporaryFile {
 public:
  explicit TemporaryFile(const std::wstring& target)
      : target_(target),
        path_(target.substr(0, target.rfind(L'\\') + 1) + L".gpucheck-" +
              std::to_wstring(::GetCurrentProcessId()) + L'-' +
              std::to_wstring(std::chrono::system_clock::now().time_since_epoch().count())),
        file_(open_file(path_, GENERIC_WRITE, CREATE_NEW)) {}
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    file_.reset();
    ::DeleteFileW(path_.c_str());
  }

  void publish(std::string_view content) {
    write_all(file_.get(), content);
    if (::FlushFileBuffers(file_.get()) == 0) throw_last_error("FlushFileBuffers");
    file_.reset();
    // A virus scanner or a reader may hold either file for a moment.
    for (int tries = 20;
         ::MoveFileExW(path_.c_str(), target_.c_str(), MOVEFILE_REPLACE_EXISTING) == 0;) {
      if (--tries == 0) throw_last_error("MoveFileEx");
      ::Sleep(50);
    }
  }

 private:
  std::wstring target_, path_;
  Handle file_;
};

// The names in `folder` that match. `folder` is empty, or ends in a separator.
std::vector<std::string> names_matching(const std::string& folder, const std::string& pattern) {
  std::vector<std::string> names;
  WIN32_FIND_DATAW entry{};
  HANDLE search = ::FindFirstFileW(wide(folder + pattern).c_str(), &entry);
  if (search == INVALID_HANDLE_VALUE) return names;
  // Windows also matches 8.3 short names, so *.htm would match every .html file.
  const std::wstring ending = wide(pattern.substr(pattern.find_last_of("*?") + 1));
  do {
    const std::wstring_view name = entry.cFileName;
    if (!name.starts_with(L'.') && name.size() >= ending.size() &&
        ::lstrcmpiW(&entry.cFileName[name.size() - ending.size()], ending.c_str()) == 0)
      names.push_back(narrow(name));
  } while (::FindNextFileW(search, &entry) != 0);
  ::FindClose(search);
  return names;
}

// The question mark in the long path prefix is not a wildcard.
std::size_t first_wildcard(std::string_view path) {
  constexpr std::string_view kLongPath = R"(\\?\)";
  return path.find_first_of("*?", path.starts_with(kLongPath) ? kLongPath.size() : 0);
}

}  // namespace

void read_stream(const std::filesystem::path& path,
                 const std::function<void(std::string_view)>& take) {
  const Handle opened =
      path == "-" ? nullptr : open_file(path.native(), GENERIC_READ, OPEN_EXISTING);
  HANDLE file = opened ? opened.get() : ::GetStdHandle(STD_INPUT_HANDLE);
  const bool is_pipe = ::GetFileType(file) == FILE_TYPE_PIPE;
  std::array<char, 16384> buffer{};
  for (;;) {
    DWORD count = 0;
    // On an open pipe, a zero-byte read means a zero-byte write, not the end of the stream.
    const bool is_open_pipe =
        is_pipe && ::PeekNamedPipe(file, nullptr, 0, nullptr, &count, nullptr) != 0;
    if (is_open_pipe && count == 0) {
      sleep_for(std::chrono::milliseconds(10));
    } else if (::ReadFile(file, buffer.data(), sizeof buffer, &count, nullptr) == 0) {
      if (::GetLastError() == ERROR_BROKEN_PIPE) return;
      throw_last_error("ReadFile");
    } else if (count == 0 && !is_open_pipe) {
      return;
    }
    take({buffer.data(), count});
  }
}

bool is_unexpanded_pattern(std::string_view argument) {
  return first_wildcard(argument) != std::string_view::npos;
}

// NOLINTNEXTLINE(misc-no-recursion): one level for each part of the pattern that has a wildcard
std::vector<std::string> paths_matching(const std::string& pattern) {
  const std::size_t wildcard = first_wildcard(pattern);
  if (wildcard == std::string::npos) {
    if (::GetFileAttributesW(wide(pattern).c_str()) == INVALID_FILE_ATTRIBUTES) return {};
    return {pattern};
  }
  const std::size_t start = pattern.find_last_of("/\\:", wildcard) + 1;
  const std::size_t end = std::min(pattern.find_first_of("/\\", wildcard), pattern.size());
  const std::string folder = pattern.substr(0, start);
  std::vector<std::string> paths;
  for (const std::string& name : names_matching(folder, pattern.substr(start, end - start))) {
    for (std::string& path : paths_matching(folder + name + pattern.substr(end)))
      paths.push_back(std::move(path));
  }
  std::ranges::sort(paths);
  return paths;
}

struct OutputFile::OpenFile {
  Handle handle;
};

OutputFile::OutputFile(const std::filesystem::path& path) {
  const std::wstring full = full_path_of(path);
  if (full.starts_with(LR"(\\.\)")) {
    in_place_ = std::make_shared<OpenFile>(OpenFile{open_file(full, GENERIC_WRITE, OPEN_EXISTING)});
    return;
  }
  // With a colon in the name, as in a time of day, the report would go into an alternate data
  // stream of another file.
  if (full.find_first_of(L":*?\"<>|", full.rfind(L'\\')) != std::wstring::npos)
    throw std::system_error(ERROR_INVALID_NAME, std::system_category());
  if (::GetFileAttributesW(full.c_str()) != INVALID_FILE_ATTRIBUTES)
    open_file(full, GENERIC_WRITE | DELETE, OPEN_EXISTING);  // may be read-only, or open in Excel
  path_ = full;
  const TemporaryFile probe(full);
}

void OutputFile::append(std::string_view content) const {
  if (in_place_) return write(content);
  write_all(open_file(path_.native(), FILE_APPEND_DATA, OPEN_EXISTING).get(), content);
}

void OutputFile::write(std::string_view content) const {
  if (in_place_) {
    write_all(in_place_->handle.get(), content);
  } else {
    TemporaryFile(path_.native()).publish(content);
  }
}

}  // namespace gpucheck::os
