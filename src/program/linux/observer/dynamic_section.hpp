#pragma once

// Reads the dynamic section of an object that the linker has mapped.

#include <link.h>

#include <algorithm>
#include <span>

namespace gpucheck::program::observer {

/// 0 if there is no such entry.
inline Elf64_Xword dynamic_value(const link_map& object, Elf64_Sxword tag) {
  for (const Elf64_Dyn* entry = object.l_ld; entry != nullptr && entry->d_tag != DT_NULL; ++entry) {
    if (entry->d_tag == tag) return entry->d_un.d_val;
  }
  return 0;
}

template <class Entry>
const Entry* table_of(const link_map& object, Elf64_Sxword tag) {
  // The linker has made these addresses absolute, unless the dynamic section is read-only.
  const Elf64_Addr address = dynamic_value(object, tag);
  // NOLINTNEXTLINE(performance-no-int-to-ptr): the section holds addresses as numbers
  return reinterpret_cast<const Entry*>(address < object.l_addr ? address + object.l_addr
                                                                : address);
}

/// The relocations of the procedure linkage table.
inline std::span<const Elf64_Rela> call_relocations(const link_map& object) {
  return {table_of<Elf64_Rela>(object, DT_JMPREL),
          dynamic_value(object, DT_PLTRELSZ) / sizeof(Elf64_Rela)};
}

/// The other relocations, except the relative ones. Those come first and name no symbol, and a
/// large framework has millions of them.
inline std::span<const Elf64_Rela> data_relocations(const link_map& object) {
  const std::span all(table_of<Elf64_Rela>(object, DT_RELA),
                      dynamic_value(object, DT_RELASZ) / sizeof(Elf64_Rela));
  return all.subspan(std::min(dynamic_value(object, DT_RELACOUNT), all.size()));
}

}  // namespace gpucheck::program::observer
