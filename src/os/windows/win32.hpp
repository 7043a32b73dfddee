#pragma once

#include <windows.h>

#include <chrono>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

namespace gpucheck::os {

struct HandleCloser {
  void operator()(HANDLE handle) const { ::CloseHandle(handle); }
};
using Handle = std::unique_ptr<void, HandleCloser>;

/// Takes ownership. Both NULL and INVALID_HANDLE_VALUE give an empty Handle.
inline Handle own(HANDLE handle) {
  return Handle(handle != INVALID_HANDLE_VALUE ? handle : nullptr);
}

[[noreturn]] void throw_last_error(const char* call);

/// Between UTF-8 and Windows' UTF-16.
std::wstring wide(std::string_view text);
std::string narrow(std::wstring_view text);

DWORD milliseconds_of(std::chrono::milliseconds limit);

void write_all(HANDLE file, std::string_view bytes);

/// A string in the registry, or the first of a list.
std::optional<std::string> registry_text(HKEY key, const wchar_t* subkey, const wchar_t* name);

/// "0000:01:00.0". Windows keeps the PCI segment in the upper bits of the bus number.
std::string pci_address_text(unsigned bus, unsigned device, unsigned function);

void* system_symbol(const wchar_t* library, const char* name);

/// A function of a DLL in System32, or null. Linking these would slow the start of every worker,
/// and Server Core and containers lack some.
#define GPUCHECK_SYSTEM(library, name) \
  reinterpret_cast<decltype(&(name))>(system_symbol(library, #name))

/// Signalled by each interrupt.
HANDLE interrupt_event();
/// While set, gpucheck ignores Ctrl-C and leaves it to the user's command.
void leave_ctrl_c_to_command(bool leaves);
bool is_window_closing();
/// Undoes what was done to the console. Any thread may call it.
void restore_console();

}  // namespace gpucheck::os
