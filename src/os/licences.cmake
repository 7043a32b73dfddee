# install_licences(DESTINATION [PACKAGES...])
# The program holds code of these libraries, so their notices go wherever it goes. They are taken
# from the Debian packages that it was built with. Other distributions keep them elsewhere.
function(install_licences destination)
  foreach(package IN ITEMS libcli11-dev libfmt-dev libutfcpp-dev nlohmann-json3-dev opencl-c-headers ${ARGN})
    string(REGEX REPLACE "^lib|-dev$" "" library ${package})
    install(FILES /usr/share/doc/${package}/copyright DESTINATION ${destination}/licences
            RENAME ${library}.txt OPTIONAL)
  endforeach()
endfunction()
