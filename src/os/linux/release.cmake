# The toolchain of the Linux releases: conda-forge's GCC with the libraries of an old glibc, in the
# folder GPUCHECK_TOOLCHAIN, for the processor GPUCHECK_PROCESSOR. `./dev release` fetches it.
set(CMAKE_TRY_COMPILE_PLATFORM_VARIABLES GPUCHECK_TOOLCHAIN GPUCHECK_PROCESSOR)
set(triple ${GPUCHECK_PROCESSOR}-conda-linux-gnu)
set(CMAKE_CXX_COMPILER ${GPUCHECK_TOOLCHAIN}/bin/${triple}-g++)
include(${CMAKE_CURRENT_LIST_DIR}/../header_links.cmake)

if(NOT GPUCHECK_PROCESSOR STREQUAL CMAKE_HOST_SYSTEM_PROCESSOR)
  set(CMAKE_SYSTEM_NAME Linux)
  set(CMAKE_SYSTEM_PROCESSOR ${GPUCHECK_PROCESSOR})
  # The program writes its own man page and completions.
  set(CMAKE_CROSSCOMPILING_EMULATOR qemu-${GPUCHECK_PROCESSOR}-static -L ${GPUCHECK_TOOLCHAIN}/${triple}/sysroot)
endif()
