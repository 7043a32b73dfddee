#include "spawn.hpp"

namespace gpucheck::os {
namespace {

std::string in_capitals(std::wstring name) {
  const auto size = static_cast<int>(name.size());
  ::LCMapStringW(LOCALE_INVARIANT, LCMAP_UPPERCASE, name.data(), size, name.data(), size);
  return narrow(name);
}

// Each variable's whole "Name=value", by its name in capitals.
std::map<std::string, std::wstring> assignments() {
  std::map<std::string, std::wstring> all;
  wchar_t* const block = ::GetEnvironmentStringsW();
  for (const wchar_t* next = block; next != nullptr && *next != L'\0';) {
    const std::wstring entry = next;
    // cmd.exe stores each drive's current directory under a name that starts with '='.
    if (const std::size_t equals = entry.find(L'=', 1); equals != std::wstring::npos)
      all.emplace(in_capitals(entry.substr(0, equals)), entry);
    next += entry.size() + 1;
  }
  ::FreeEnvironmentStringsW(block);
  return all;
}

}  // namespace

Environment environment() {
  Environment variables;
  for (const auto& [name, entry] : assignments())
    variables[name] = narrow(entry.substr(entry.find(L'=', 1) + 1));
  return variables;
}

std::optional<std::string> environment_variable(const std::string& name) {
  const std::wstring key = wide(name);
  std::wstring value(::GetEnvironmentVariableW(key.c_str(), nullptr, 0), L'\0');
  if (value.empty()) return std::nullopt;
  value.resize(
      ::GetEnvironmentVariableW(key.c_str(), value.data(), static_cast<DWORD>(value.size())));
  return narrow(value);
}

std::wstring environment_block(const EnvironmentChanges& changes) {
  auto variables = assignments();
  for (const auto& [name, value] : changes) {
    const std::string key = in_capitals(wide(name));
    variables.erase(key);
    if (value) variables[key] = wide(name + '=' + *value);
  }
  std::wstring block;
  for (const auto& [name, entry] : variables) block += entry + L'\0';
  return block + L'\0';
}

}  // namespace gpucheck::os
