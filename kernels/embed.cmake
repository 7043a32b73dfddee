# Writes FILES to OUTPUT as C++ initialisers: {"name", "text"}, ...
set(initialisers "")
foreach(name IN LISTS FILES)
  file(READ ${name} text)
  string(APPEND initialisers "{\"${name}\", R\"kernel(${text})kernel\"},\n")
endforeach()
file(WRITE ${OUTPUT} "${initialisers}")
