find_package(Lua 5.4 EXACT REQUIRED)
find_package(cJSON CONFIG REQUIRED)
find_package(Threads REQUIRED)
find_path(PROTOBUF_C_INCLUDE_DIR protobuf-c/protobuf-c.h REQUIRED)
find_library(PROTOBUF_C_LIBRARY protobuf-c REQUIRED)
find_program(PROTOC_C protoc-c REQUIRED)

file(GLOB_RECURSE embedded CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
     "${PROJECT_SOURCE_DIR}/templates/*.lua" "${PROJECT_SOURCE_DIR}/targets/*.lua"
     "${PROJECT_SOURCE_DIR}/pasted/*.h" "${PROJECT_SOURCE_DIR}/pasted/*.hpp"
     "${PROJECT_SOURCE_DIR}/pasted/*.py" "${PROJECT_SOURCE_DIR}/timing/*.[ch]")
list(FILTER embedded EXCLUDE REGEX "\\.d\\.lua$")
list(APPEND embedded runtime/include/poolgen.h runtime/shape_rules.h runtime/validity.h)
list(SORT embedded)

# Lua loads bytecode as it does text, which a cross build keeps: it cannot run its own programs.
add_executable(poolgen_precompile EXCLUDE_FROM_ALL precompile.c)
target_include_directories(poolgen_precompile SYSTEM PRIVATE ${LUA_INCLUDE_DIR})
target_compile_options(poolgen_precompile PRIVATE ${POOLGEN_WARNINGS})
target_link_libraries(poolgen_precompile PRIVATE ${LUA_LIBRARIES})
foreach(path IN LISTS embedded)
  set(content "${PROJECT_SOURCE_DIR}/${path}")
  if(path MATCHES "\\.lua$" AND NOT CMAKE_CROSSCOMPILING)
    string(MAKE_C_IDENTIFIER "${path}" name)
    set(bytecode "${CMAKE_CURRENT_BINARY_DIR}/${name}.luac")
    add_custom_command(
      OUTPUT "${bytecode}"
      COMMAND poolgen_precompile "${content}" "built-in ${path}" "${bytecode}"
      DEPENDS poolgen_precompile "${content}"
      COMMENT ""
      VERBATIM)
    set(content "${bytecode}")
  endif()
  list(APPEND contents "${content}")
endforeach()
file(GENERATE OUTPUT embedded_files.cmake
     CONTENT "set(paths [==[${embedded}]==])\nset(contents [==[${contents}]==])\n")
add_custom_command(
  OUTPUT embedded_files.c
  COMMAND "${CMAKE_COMMAND}" -DLIST=embedded_files.cmake -DOUTPUT=embedded_files.c
          -P "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  DEPENDS ${contents} "${CMAKE_CURRENT_BINARY_DIR}/embedded_files.cmake"
          "${PROJECT_SOURCE_DIR}/cmake/embed.cmake"
  COMMENT "Embedding templates and targets"
  VERBATIM)

set(schemas "${CMAKE_CURRENT_BINARY_DIR}/schemas")
file(MAKE_DIRECTORY "${schemas}")
foreach(proto IN ITEMS import/onnx/schema.proto import/tflite/node_def.proto)
  get_filename_component(folder "${proto}" DIRECTORY)
  get_filename_component(name "${proto}" NAME_WE)
  add_custom_command(
    OUTPUT "${schemas}/${name}.pb-c.c" "${schemas}/${name}.pb-c.h"
    COMMAND "${PROTOC_C}" "--c_out=${schemas}" "${name}.proto"
    DEPENDS "${proto}"
    WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/${folder}"
    COMMENT "Compiling ${proto}"
    VERBATIM)
  list(APPEND schema_sources "${schemas}/${name}.pb-c.c")
endforeach()

file(GLOB sources CONFIGURE_DEPENDS */*.c */*/*.c)
add_library(poolgen_core STATIC ${sources} embedded_files.c ${schema_sources})
target_include_directories(poolgen_core PUBLIC . PRIVATE ../pasted ../runtime ../runtime/include)
target_include_directories(poolgen_core SYSTEM PRIVATE ${LUA_INCLUDE_DIR}
                           PUBLIC "${schemas}" "${PROTOBUF_C_INCLUDE_DIR}")
target_compile_definitions(poolgen_core PRIVATE _XOPEN_SOURCE=700 "PG_VERSION=\"${PROJECT_VERSION}\"")
# Without contraction, estimates and so the choice of kernel are the same on every machine.
target_compile_options(poolgen_core PRIVATE ${POOLGEN_WARNINGS} -ffp-contract=off)
target_link_libraries(poolgen_core PUBLIC ${LUA_LIBRARIES} cjson "${PROTOBUF_C_LIBRARY}" m
                      Threads::Threads)
if(POOLGEN_SANITIZE)
  set(sanitizers -fsanitize=address,undefined -fno-sanitize-recover=all)
  target_compile_definitions(poolgen_core PRIVATE PG_SANITIZE)
  target_compile_options(poolgen_core PUBLIC ${sanitizers} -g)
  target_link_options(poolgen_core PUBLIC ${sanitizers})
endif()

add_executable(poolgen main.c)
target_compile_definitions(poolgen PRIVATE _XOPEN_SOURCE=700)
target_compile_options(poolgen PRIVATE ${POOLGEN_WARNINGS})
target_link_libraries(poolgen PRIVATE poolgen_core)
# The expression keeps multi-configuration generators from adding a folder.
set_target_properties(poolgen PROPERTIES RUNTIME_OUTPUT_DIRECTORY "$<1:${PROJECT_BINARY_DIR}>")
