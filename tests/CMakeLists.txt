find_path(CRITERION_INCLUDE_DIR criterion/criterion.h)
find_library(CRITERION_LIBRARY criterion)
find_path(CJSON_INCLUDE_DIR cjson/cJSON.h)
find_library(CJSON_LIBRARY cjson)

# CTest names the tests that it skipped but not their reasons, so print those after its summary.
if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR)
  file(WRITE "${PROJECT_BINARY_DIR}/CTestCustom.cmake"
       "set(CTEST_CUSTOM_POST_TEST [[\"${CMAKE_COMMAND}\" -P "
       "\"${CMAKE_CURRENT_SOURCE_DIR}/cmake/print_skips.cmake\"]])\n")
endif()
set(skip_marker " skipped: ")

if(NOT (CRITERION_INCLUDE_DIR AND CRITERION_LIBRARY AND CJSON_INCLUDE_DIR AND CJSON_LIBRARY))
  set(reason "the tests need Criterion and cJSON (libcriterion-dev, libcjson-dev)")
  message(STATUS "Not building the tests: ${reason}")
  add_test(NAME suite COMMAND "${CMAKE_COMMAND}" -E echo "suite${skip_marker}${reason}")
  set_tests_properties(suite PROPERTIES SKIP_REGULAR_EXPRESSION "${skip_marker}")
  return()
endif()

# Builds a Criterion program, each of whose tests becomes a CTest test labelled `kind`.
function(add_test_program kind)
  add_executable(${kind}_tests ${ARGN})
  target_link_libraries(${kind}_tests PRIVATE test_support)
  set(script "${CMAKE_CURRENT_BINARY_DIR}/${kind}_tests.cmake")
  file(GENERATE OUTPUT "${script}" CONTENT
"include([[${CMAKE_CURRENT_SOURCE_DIR}/cmake/discover.cmake]])
discover_tests(${kind} [[$<TARGET_FILE:${kind}_tests>]] [[${skip_marker}]])\n")
  set_property(DIRECTORY APPEND PROPERTY TEST_INCLUDE_FILES "${script}")
endfunction()

# Gives each line of pitfalls.jsonl a test of its own name.
function(list_pitfalls output)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS vectors/pitfalls.jsonl)
  file(STRINGS vectors/pitfalls.jsonl lines)
  set(index 0)
  set(rows "")
  foreach(line IN LISTS lines)
    string(JSON name GET "${line}" name)
    string(MAKE_C_IDENTIFIER "${name}" name)
    string(APPEND rows "PITFALL(${name}, ${index})\n")
    math(EXPR index "${index} + 1")
  endforeach()
  file(CONFIGURE OUTPUT "${output}" CONTENT "${rows}")
endfunction()

add_library(test_support STATIC
  reference/elements.c reference/geometry.c reference/quantised.c reference/reference.c
  support/files.c support/pool_case.c support/pool_flags.c support/process.c
  support/recording.c support/skip.c support/text.c
  kernels/batch.c kernels/candidates.c kernels/combinations.c kernels/kernel.c
  kernels/prebuilt.c kernels/program.c kernels/property.c kernels/random_flags.c
  kernels/random_pool.c kernels/toolchain.c kernels/driver/patterns.c)
target_include_directories(test_support PUBLIC .)
target_include_directories(test_support SYSTEM PUBLIC ${CRITERION_INCLUDE_DIR} ${CJSON_INCLUDE_DIR})
target_compile_options(test_support PUBLIC ${POOLGEN_WARNINGS})
target_compile_definitions(test_support PUBLIC
  _XOPEN_SOURCE=700
  POOLGEN_PATH="$<TARGET_FILE:poolgen>"
  PROJECT_ROOT="${PROJECT_SOURCE_DIR}"
  PROJECT_VERSION="${PROJECT_VERSION}"
  SCRATCH_ROOT="${CMAKE_CURRENT_BINARY_DIR}/scratch")
target_link_libraries(test_support PUBLIC ${CRITERION_LIBRARY} ${CJSON_LIBRARY} m)
add_dependencies(test_support poolgen)

# The tests compile the driver themselves, for each target. This shows it to warnings and linters.
file(GLOB driver_sources CONFIGURE_DEPENDS kernels/driver/*.c ops/driver/*.c)
list(FILTER driver_sources EXCLUDE REGEX "platform_cortex_m.c$") # It has Arm instructions.
add_library(test_driver OBJECT ${driver_sources})
target_include_directories(test_driver PRIVATE .)
target_compile_options(test_driver PRIVATE ${POOLGEN_WARNINGS})

file(GLOB kernel_sources CONFIGURE_DEPENDS kernels/test_*.c)
add_test_program(kernels ${kernel_sources})
list_pitfalls("${CMAKE_CURRENT_BINARY_DIR}/pitfalls.def")
target_include_directories(kernels_tests PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")

file(GLOB cli_sources CONFIGURE_DEPENDS cli/*.c)
add_test_program(cli ${cli_sources} onnx/wire.c)
if(POOLGEN_SANITIZE)
  target_compile_definitions(cli_tests PRIVATE POOLGEN_SANITIZE)
endif()

file(GLOB plan_sources CONFIGURE_DEPENDS plans/*.c)
add_test_program(plans ${plan_sources} cli/checks.c)

file(GLOB manual_sources CONFIGURE_DEPENDS manual/*.c)
add_test_program(manual ${manual_sources} cli/checks.c models/tflite_file.c onnx/notation.c
                 onnx/wire.c)

file(GLOB aie_sources CONFIGURE_DEPENDS aie/*.c)
add_test_program(aie ${aie_sources})

file(GLOB ops_sources CONFIGURE_DEPENDS ops/*.c)
add_test_program(ops ${ops_sources} ops/driver/meanings.c)
target_link_libraries(ops_tests PRIVATE poolgen_core)

file(GLOB model_sources CONFIGURE_DEPENDS models/*.c)
add_test_program(models ${model_sources} cli/checks.c)
target_link_libraries(models_tests PRIVATE poolgen_core)

file(GLOB onnx_sources CONFIGURE_DEPENDS onnx/*.c)
add_test_program(onnx ${onnx_sources})
target_link_libraries(onnx_tests PRIVATE poolgen_core ${CMAKE_DL_LIBS})

file(GLOB unit_sources CONFIGURE_DEPENDS unit/*.c)
add_test_program(unit ${unit_sources})
target_link_libraries(unit_tests PRIVATE poolgen_core)

file(GLOB runtime_sources CONFIGURE_DEPENDS runtime/*.c)
add_test_program(runtime ${runtime_sources} cli/checks.c)
target_link_libraries(runtime_tests PRIVATE poolgen_runtime)
add_subdirectory(runtime/bench)

if(POOLGEN_INSTALL)
  file(GLOB packaging_sources CONFIGURE_DEPENDS packaging/*.c)
  add_test_program(packaging ${packaging_sources} cli/checks.c models/tflite_file.c)
  target_compile_definitions(packaging_tests PRIVATE BUILD_ROOT="${PROJECT_BINARY_DIR}")
  add_dependencies(packaging_tests poolgen_help poolgen_runtime)
endif()
