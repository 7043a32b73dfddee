# What `cpack` delivers: a .zip with the program at its top, for a double-click.
set(completion ${PROJECT_BINARY_DIR}/gpucheck-completion.ps1)
add_custom_command(
  OUTPUT ${completion}
  COMMAND gpucheck --internal-manual powershell > ${completion}
  DEPENDS gpucheck
  COMMENT "Writing the completions"
  VERBATIM)
add_custom_target(gpucheck_manual ALL DEPENDS ${completion})

install(TARGETS gpucheck DESTINATION .)
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/LICENSE ${completion} DESTINATION .)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs DESTINATION .)
install_licences(. mingw-w64-common)

set(CPACK_GENERATOR ZIP)
set(CPACK_PACKAGE_FILE_NAME gpucheck-${PROJECT_VERSION}-windows-x86_64)
set(CPACK_INCLUDE_TOPLEVEL_DIRECTORY OFF)
set(CPACK_STRIP_FILES ON)
include(CPack)
