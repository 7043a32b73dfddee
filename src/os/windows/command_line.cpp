// Windows passes a process one command line string, which the process splits into arguments.

#include <algorithm>

#include "gpucheck/model/text.hpp"
#include "spawn.hpp"

namespace gpucheck::os {
namespace {

// By the rules of the C runtime: backslashes are special only before a quote.
std::string quoted(const std::string& word, std::string_view quote_inside) {
  std::string result = "\"";
  std::size_t backslashes = 0;
  for (const char byte : word) {
    if (byte == '"') {
      result.append(backslashes, '\\') += quote_inside;
    } else {
      result += byte;
    }
    backslashes = byte == '\\' ? backslashes + 1 : 0;
  }
  return result.append(backslashes, '\\') + '"';
}

std::string program_word(const std::string& word) {
  const bool is_plain = !word.empty() && word.find_first_of(" \t\n\"") == std::string::npos;
  return is_plain ? word : quoted(word, "\\\"");
}

// cmd.exe reads the line first, and would run what follows an unquoted &.
std::string batch_word(const std::string& word) {
  // No quoting protects line breaks or %VARIABLE% from cmd.exe.
  if (word.find_first_of("\r\n") != std::string::npos || std::ranges::count(word, '%') > 1)
    throw std::system_error(std::make_error_code(std::errc::invalid_argument));
  const bool is_plain =
      !word.empty() && word.find_first_of(" \t\"&|<>^()%!,;=") == std::string::npos;
  return is_plain ? word : quoted(word, "\"\"");
}

}  // namespace

bool is_batch_file(const std::filesystem::path& program) {
  const std::string ending = lower_case(program.extension().string());
  return ending == ".bat" || ending == ".cmd";
}

std::wstring command_line_of(const Command& command) {
  std::vector<std::string> words = command.arguments;
  if (!is_batch_file(command.program)) {
    std::ranges::transform(words, words.begin(), program_word);
    return wide(joined(words, " "));
  }
  words.at(0) = command.program.string();
  std::ranges::transform(words, words.begin(), batch_word);
  return wide("cmd.exe /d /v:off /s /c \"" + joined(words, " ") + '"');
}

std::optional<std::filesystem::path> find_program(const std::string& name) {
  std::vector<std::string> folders = {""};
  // As in cmd.exe, except that a program on PATH comes before one in the current folder.
  if (name.find_first_of("/\\:") == std::string::npos) {
    folders = split(environment_variable("PATH").value_or(""), ";\"");
    folders.emplace_back();
  }
  for (const std::string& folder : folders) {
    for (const char* ending : {".com", ".exe", ".bat", ".cmd", ""}) {
      std::filesystem::path file = std::filesystem::path(folder) / (name + ending);
      // Unlike a test of the file's type, this also finds the Store's aliases, as for python.
      const DWORD attributes = ::GetFileAttributesW(file.c_str());
      if (file.has_extension() && attributes != INVALID_FILE_ATTRIBUTES &&
          (attributes & FILE_ATTRIBUTE_DIRECTORY) == 0)
        return file.make_preferred();
    }
  }
  return std::nullopt;
}

}  // namespace gpucheck::os
