# gpucheck with one more workload and one more API. Each is one folder and one line in its catalogue,
# and the workload has a kernel. All else is the product's own libraries, unchanged.
set(catalogues)
function(extend_catalogue module line)
  set(folder ${PROJECT_SOURCE_DIR}/src/${module})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${folder}/catalogue.inc)
  file(READ ${folder}/catalogue.inc lines)
  file(GENERATE OUTPUT ${module}/catalogue.inc CONTENT "${lines}${line}\n")
  foreach(source IN LISTS ARGN)
    configure_file(${folder}/${source} ${module}/${source} COPYONLY)
    list(APPEND catalogues ${CMAKE_CURRENT_BINARY_DIR}/${module}/${source})
  endforeach()
  set(catalogues ${catalogues} PARENT_SCOPE)
endfunction()
extend_catalogue(workloads "WORKLOAD(squares)" catalogue.cpp)
extend_catalogue(apis "API(mirror)" catalogue.cpp diagnosers.cpp)

add_kernel_library(extended_kernels ${CMAKE_CURRENT_SOURCE_DIR}/squares.cl)
add_library(extended_catalogue OBJECT ${catalogues})
target_link_libraries(extended_catalogue PRIVATE gpucheck_api_rules)
target_compile_options(extended_catalogue PRIVATE -O0)
set_target_properties(extended_catalogue PROPERTIES EXPORT_COMPILE_COMMANDS OFF)

add_executable(gpucheck_extended squares/squares.cpp mirror/descriptor.cpp mirror/doctor/diagnoser.cpp
               $<TARGET_OBJECTS:extended_catalogue> $<TARGET_OBJECTS:extended_kernels>
               $<TARGET_OBJECTS:gpucheck_main>)
target_link_libraries(gpucheck_extended PRIVATE gpucheck_cli)
set_target_properties(gpucheck_extended PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
