add_custom_command(
  OUTPUT pool.c pool.h
  COMMAND poolgen --k 2 --shape "1x1x?x?" -o pool.c --header pool.h
  DEPENDS poolgen
  VERBATIM)
add_executable(one_kernel one_kernel/main.c pool.c)
target_include_directories(one_kernel PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(one_kernel PRIVATE ${POOLGEN_WARNINGS})
target_link_libraries(one_kernel PRIVATE poolgen_runtime)
add_subdirectory(cmake)
