# Script: writes OUTPUT, a C file that holds files. The script LIST sets their `paths` in the
# project, and the `contents` to read for each.
include("${CMAKE_CURRENT_BINARY_DIR}/${LIST}")
set(arrays "")
set(rows "")
foreach(path content IN ZIP_LISTS paths contents)
  string(MAKE_C_IDENTIFIER "${path}" name)
  file(READ "${content}" bytes HEX)
  string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
  string(APPEND arrays "static const unsigned char ${name}[] = {${bytes}0};\n")
  string(APPEND rows "  {\"${path}\", (const char *)${name}, sizeof ${name} - 1},\n")
endforeach()
file(WRITE "${OUTPUT}" "#include \"base/embedded.h\"\n${arrays}"
                       "const pg_embedded_file pg_embedded_files[] = {\n${rows}  {NULL, NULL, 0}};\n")
