# A project of its own: the GEMM routines of a BLAS, as one shared library with its kernels inside.
cmake_minimum_required(VERSION 3.25)
project(tileblas LANGUAGES C)

set(TILEBLAS_CONFIGS kernels.yaml CACHE STRING "The problems to generate kernels for")
set(TILEBLAS_TARGETS sm_90a CACHE STRING "The GPUs to generate them for")

if(NOT TARGET tilesmith::program)
  find_package(tilesmith 0.1 REQUIRED)
endif()
tilesmith_add_library(blas_kernels CONFIGS ${TILEBLAS_CONFIGS} TARGETS ${TILEBLAS_TARGETS} EMBED)

add_library(tileblas SHARED cblas.c fortran.c product.c xerbla.c)
target_link_libraries(tileblas PRIVATE blas_kernels)
# Another copy of the runtime in the same program must not meet this one.
target_link_options(tileblas PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS tileblas)
