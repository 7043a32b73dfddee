# Writes the bytes of FILE to OUTPUT as C++.
file(READ ${FILE} bytes HEX)
file(SIZE ${FILE} size)
string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${bytes}")
file(WRITE ${OUTPUT} "#include <string_view>
namespace gpucheck::program {
std::string_view observer_image() { return {\"${bytes}\", ${size}}; }
}
")
