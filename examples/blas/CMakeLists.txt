# A project of its own: level-3 BLAS, as one shared library with its kernels inside.
cmake_minimum_required(VERSION 3.25)
project(tileblas LANGUAGES C CXX)

set(TILEBLAS_CONFIGS kernels.yaml CACHE STRING "The problems to generate kernels for")
set(TILEBLAS_TARGETS sm_90a CACHE STRING "The GPUs to generate them for")
set(TILEBLAS_INDEX_BITS 32 CACHE STRING "Of its integers: 32 or 64")
set(TILEBLAS_PREFIX "" CACHE STRING "Before every symbol")
set(TILEBLAS_SUFFIX "" CACHE STRING "After every symbol")
if(NOT TILEBLAS_INDEX_BITS MATCHES "^(32|64)$")
  message(FATAL_ERROR "TILEBLAS_INDEX_BITS is ${TILEBLAS_INDEX_BITS}, and not 32 or 64")
endif()
if(NOT "${TILEBLAS_PREFIX}x${TILEBLAS_SUFFIX}" MATCHES "^[A-Za-z_][A-Za-z0-9_]*$")
  message(FATAL_ERROR "TILEBLAS_PREFIX and TILEBLAS_SUFFIX must fit in a C name")
endif()
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

if(NOT TARGET tilesmith::program)
  find_package(tilesmith 0.1 REQUIRED)
endif()
tilesmith_add_library(blas_kernels CONFIGS ${TILEBLAS_CONFIGS} TARGETS ${TILEBLAS_TARGETS} EMBED)

add_library(tileblas SHARED call.cpp cblas.cpp device.cpp forecast.cpp fortran.cpp host.cpp parts.cpp pipeline.cpp route.cpp xerbla.cpp)
target_compile_features(tileblas PRIVATE cxx_std_20)
target_compile_definitions(tileblas PRIVATE TILEBLAS_INDEX=std::int${TILEBLAS_INDEX_BITS}_t
                           TILEBLAS_PREFIX="${TILEBLAS_PREFIX}" TILEBLAS_SUFFIX="${TILEBLAS_SUFFIX}")
set_target_properties(tileblas PROPERTIES CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
target_link_libraries(tileblas PRIVATE blas_kernels)
# Another copy of the runtime in the same program must not meet this one.
target_link_options(tileblas PRIVATE LINKER:--exclude-libs,ALL)
install(TARGETS tileblas)
