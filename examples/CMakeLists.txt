add_executable(example_gemm gemm.c)
target_link_libraries(example_gemm PRIVATE tilesmith::tilesmith)

# The BLAS is a project of its own. This is only so that tools/lint sees it.
file(GLOB sources CONFIGURE_DEPENDS blas/*.cpp)
add_library(example_blas OBJECT EXCLUDE_FROM_ALL ${sources})
target_link_libraries(example_blas PRIVATE tilesmith::tilesmith)
