// Reads the PE headers of a program or DLL, without loading it.

#include <array>

#include "gpucheck/model/text.hpp"
#include "gpucheck/os/process.hpp"
#include "gpucheck/os/shared_library.hpp"
#include "gpucheck/os/windows/system.hpp"
#include "win32.hpp"

namespace gpucheck::os {
namespace {

// Whatever lies beyond the file's end reads as zeros.
class Image {
 public:
  explicit Image(const std::filesystem::path& path)
      : file_(own(::CreateFileW(path.c_str(), GENERIC_READ, FILE_SHARE_READ | FILE_SHARE_DELETE,
                                nullptr, OPEN_EXISTING, 0, nullptr))),
        start_(read<IMAGE_DOS_HEADER>(0).e_lfanew),
        headers_(read<IMAGE_NT_HEADERS>(start_)) {}

  [[nodiscard]] std::optional<WORD> machine() const {
    if (headers_.Signature != IMAGE_NT_SIGNATURE) return std::nullopt;
    return headers_.FileHeader.Machine;
  }

  // Nothing for an image of another word size.
  [[nodiscard]] std::vector<std::string> imports() const {
    std::vector<std::string> names;
    if (!machine() || headers_.OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR_MAGIC ||
        headers_.OptionalHeader.NumberOfRvaAndSizes <= IMAGE_DIRECTORY_ENTRY_IMPORT)
      return names;
    DWORD address =
        headers_.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (; names.size() < 1024; address += sizeof(IMAGE_IMPORT_DESCRIPTOR)) {
      const DWORD name = read<IMAGE_IMPORT_DESCRIPTOR>(offset_of(address)).Name;
      if (name == 0) break;
      auto text = read<std::array<char, MAX_PATH>>(offset_of(name));
      text.back() = '\0';
      names.push_back(printable(text.data()));
    }
    return names;
  }

 private:
  template <class Value>
  [[nodiscard]] Value read(DWORD offset) const {
    Value value{};
    OVERLAPPED place{};
    place.Offset = offset;
    DWORD count = 0;
    ::ReadFile(file_.get(), &value, sizeof value, &count, &place);
    return value;
  }

  // Converts a relative virtual address to a file offset.
  [[nodiscard]] DWORD offset_of(DWORD address) const {
    DWORD entry = start_ + DWORD{offsetof(IMAGE_NT_HEADERS, OptionalHeader)} +
                  headers_.FileHeader.SizeOfOptionalHeader;
    for (WORD i = 0; i < headers_.FileHeader.NumberOfSections;
         ++i, entry += sizeof(IMAGE_SECTION_HEADER)) {
      const auto section = read<IMAGE_SECTION_HEADER>(entry);
      if (address - section.VirtualAddress < section.SizeOfRawData)
        return section.PointerToRawData + (address - section.VirtualAddress);
    }
    return MAXLONG;
  }

  Handle file_;
  DWORD start_;
  IMAGE_NT_HEADERS headers_;
};

}  // namespace

bool is_for_another_processor(const std::string& path) {
  const auto machine = Image(path).machine();
  return machine && machine != Image(own_executable()).machine();
}

std::vector<std::string> missing_imports(const std::filesystem::path& file,
                                         const std::filesystem::path& working_directory) {
  const std::wstring folders =
      wide(fmt::format("{0};{1};{2}\\System;{2};{3}{4}", file.parent_path().string(),
                       system_directory().string(), system_directory().parent_path().string(),
                       working_directory.empty() ? "" : working_directory.string() + ';',
                       environment_variable("PATH").value_or("")));
  std::vector<std::string> names = Image(file).imports();
  std::erase_if(names, [&](const std::string& name) {
    const bool is_api_set = lower_case(name).starts_with("api-") ||
                            lower_case(name).starts_with("ext-");  // which has no file
    return name.empty() || is_api_set ||
           ::SearchPathW(folders.c_str(), wide(name).c_str(), nullptr, 0, nullptr, nullptr) != 0;
  });
  return names;
}

}  // namespace gpucheck::os
