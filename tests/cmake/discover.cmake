# Read by CTest: registers each test of a Criterion program as SUITE/NAME.
#
# Labels: the program's kind (unit, cli, ...); `property` for the seeded tests; `quick` for
# those that spend their time in the generator rather than in a C compiler.

# These repeat, on one more row, what other tests check. They run only with POOLGEN_TEST_ALL=1.
set(repeats
    "accumulator_limits/(sse4|avx512(vbmi)?|neon|rvv|wasm|cortex_m55|aie.*)"
    "(accumulator_limits|forced_templates|long_sums|random_(combinations|pitched|unrolled)|recorded_open)/(neon_v7|hvx)"
    "contraction/fast_(neon_v7|hvx)"
    "random_(pitched|unrolled|open)/avx512vbmi"
    "(accumulator_limits|forced_templates|freestanding|operations|random_[^f].*|recorded_.*)/avx512zen"
    "random_general/avx2_sanitized"
    "random_fast_math/hvx"
    "denormals/neon_v7_fast.*"
    "self_test/passes_on_(avx512(vbmi)?|neon_v7|hvx)"
    "wide_windows/avx512(vbmi)?"
    "random_mixed/neon_v7_clang"
    "(aie_vector_code|wrappers)/(aie|aie2p)"
    "(accumulator_limits|forced_templates|random_[^f].*|recorded_.*)/cortex_m0"
    "forced_aie_vectors/(aie|aie2p)"
    "dispatch_by_cpu/x86_as_cxx_with_clang"
    "contraction/fast_(avx512(vbmi)?|sve|.*_clang)"
    "forced_templates/(sse4|avx512|neon|wasm|aie.*)"
    "(freestanding|operations)/.*_clang"
    "large_tensors/(whole_by_each_template|parts_(neon|sve|rvv))"
    "random_combinations/(scalar|sse4|avx512(vbmi)?|neon|sve|rvv|wasm|cortex_m55|aie.*)"
    "random_fast_math/(aie2|sse4_nehalem|avx512(vbmi)?|scalar_clang|unsafe|x87_iso|cortex_m4)"
    "random_fast_math/(neon_v7|neon_clang|sve_clang|cortex_m55_clang)"
    "long_sums/(avx512(vbmi)?|neon|wasm)"
    "random_general/(sse4|avx512(vbmi)?|neon|sve|rvv|wasm)"
    "random_mixed/(avx512.*_clang|sse4_nehalem|avx2_optimised|aie2p)"
    "recorded_fixed/(scalar|sse4|avx512(vbmi)?|rvv|aie_model|aie2p_model)"
    "recorded_open/(scalar|sse4|avx512(vbmi)?|neon|sve|rvv|wasm|cortex_m55|aie.*_model)"
    "vector_code/(.*_clang|sse4_nehalem|avx512(vbmi)?|wasm)"
    "vector_code_cpp/(.*_clang|sse4.*|avx512(vbmi)?|neon_v7|rvv|hvx|wasm)")

function(discover_tests kind program)
  execute_process(COMMAND "${program}" --list OUTPUT_VARIABLE listing RESULT_VARIABLE status)
  if(NOT status EQUAL 0)
    add_test(${kind}_tests_not_built "${program}" --list)
    set_tests_properties(${kind}_tests_not_built PROPERTIES LABELS "${kind};quick")
    return()
  endif()
  string(REPLACE "\n" ";" lines "${listing}")
  foreach(line IN LISTS lines)
    if(line MATCHES "^([A-Za-z0-9_]+): [0-9]+ test")
      set(suite "${CMAKE_MATCH_1}")
    elseif(line MATCHES "^[^ ]+ ([A-Za-z0-9_]+)")
      set(name "${suite}/${CMAKE_MATCH_1}")
      set(labels ${kind})
      if(suite MATCHES "^(random_|forced_|many_pools)")
        list(APPEND labels property)
      endif()
      if(name STREQUAL "many_pools/native" OR
         NOT (kind MATCHES "^(kernels|aie|ops|packaging|tflm|manual)$" OR
              suite MATCHES "^(warnings|dispatch_|random_|wrappers|emitted_file|sample_k)" OR
              suite MATCHES "^(choice|costs|bench|board_flags|defaults|cmsis_nn)$" OR
              name MATCHES "^(split/real_|output_files/can_be_concatenated)"))
        list(APPEND labels quick)
      endif()
      set(is_repeat FALSE)
      foreach(repeat IN LISTS repeats)
        if(name MATCHES "^${repeat}$")
          set(is_repeat TRUE)
        endif()
      endforeach()
      if(is_repeat AND NOT "$ENV{POOLGEN_TEST_ALL}" STREQUAL "1")
        add_test("${name}" echo "${name} skipped: a repeat, which needs POOLGEN_TEST_ALL=1")
        set(skipped "${name} skipped: ")
      else()
        add_test("${name}" "${program}" --filter "${name}")
        # Criterion counts a test that fails before it skips, and CTest would not look at that.
        set(skipped "${name} skipped: .*Tested: 0 ")
      endif()
      set_tests_properties("${name}" PROPERTIES LABELS "${labels}" SKIP_REGULAR_EXPRESSION "${skipped}")
    endif()
  endforeach()
endfunction()
