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

# The tests build this one for Cortex-M. Here it meets the compiler's warnings and the linter.
add_custom_command(
  OUTPUT motion.c motion.h
  COMMAND poolgen --pools "${CMAKE_CURRENT_SOURCE_DIR}/cortex_m/motion.pools" -o motion.c --header motion.h
  DEPENDS poolgen cortex_m/motion.pools
  VERBATIM)
add_executable(motion cortex_m/main.c motion.c)
target_include_directories(motion PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(motion PRIVATE ${POOLGEN_WARNINGS})
