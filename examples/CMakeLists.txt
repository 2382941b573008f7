add_executable(example_gemm gemm.c)
target_link_libraries(example_gemm PRIVATE tilesmith::tilesmith)
