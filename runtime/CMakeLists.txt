add_library(poolgen_runtime STATIC problem.c select.c)
target_include_directories(poolgen_runtime PUBLIC include)
target_compile_options(poolgen_runtime PRIVATE ${POOLGEN_WARNINGS})
