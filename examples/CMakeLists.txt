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

find_package(OpenMP COMPONENTS C)
if(OpenMP_C_FOUND)
  add_custom_command(
    OUTPUT stem.c stem.h
    COMMAND poolgen --name stem --k 3 --s 2 --pad 1 --layout nhwc --shape 1x112x112x64 --parts
            -o stem.c --header stem.h
    DEPENDS poolgen
    VERBATIM)
  add_executable(threads threads/main.c stem.c)
  target_include_directories(threads PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
  target_compile_options(threads PRIVATE ${POOLGEN_WARNINGS})
  target_link_libraries(threads PRIVATE OpenMP::OpenMP_C)
endif()
