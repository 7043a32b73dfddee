# CPack's External generator runs this to make a Python wheel. The wheel holds only the program,
# which pip puts on PATH.
set(name gpucheck-${CPACK_PACKAGE_VERSION})
set(contents ${CPACK_TOPLEVEL_DIRECTORY}/wheel)
set(installed ${CPACK_TEMPORARY_DIRECTORY})
file(REMOVE_RECURSE ${contents})
file(COPY ${installed}/bin/gpucheck DESTINATION ${contents}/${name}.data/scripts)
file(COPY ${installed}/share/doc/gpucheck/LICENSE ${installed}/share/doc/gpucheck/licences
     DESTINATION ${contents}/${name}.dist-info)
file(WRITE ${contents}/${name}.dist-info/METADATA "Metadata-Version: 2.1
Name: gpucheck
Version: ${CPACK_PACKAGE_VERSION}
Summary: ${CPACK_PACKAGE_DESCRIPTION_SUMMARY}
License: MIT
")
file(WRITE ${contents}/${name}.dist-info/WHEEL "Wheel-Version: 1.0
Generator: cpack
Root-Is-Purelib: false
Tag: ${CPACK_WHEEL_TAG}
")
# Debian's Python, which has the package python3-wheel, need not be the first on PATH.
execute_process(COMMAND /usr/bin/python3 -m wheel pack ${contents} --dest-dir ${CPACK_TOPLEVEL_DIRECTORY}
                OUTPUT_QUIET COMMAND_ERROR_IS_FATAL ANY)
set(CPACK_EXTERNAL_BUILT_PACKAGES ${CPACK_TOPLEVEL_DIRECTORY}/${name}-${CPACK_WHEEL_TAG}.whl)
