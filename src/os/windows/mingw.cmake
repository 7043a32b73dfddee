# The toolchain for gpucheck.exe: Debian's MinGW, with the build machine's header-only libraries.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR x86_64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)
set(CMAKE_RC_COMPILER x86_64-w64-mingw32-windres)
set(CMAKE_EXE_LINKER_FLAGS_INIT -static)
set(CMAKE_MODULE_LINKER_FLAGS_INIT -static)

include(${CMAKE_CURRENT_LIST_DIR}/../header_links.cmake)

set(CMAKE_CROSSCOMPILING_EMULATOR wine)
