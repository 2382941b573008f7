cmake_minimum_required(VERSION 3.25)
project(tilesmith VERSION 0.1.0 LANGUAGES C CXX)

option(TILESMITH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILESMITH_WERROR "Treat warnings as errors" OFF)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_ARCHIVE_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_COMPILE_WARNING_AS_ERROR ${TILESMITH_WERROR})

include(cmake/dependencies.cmake)

# GCC 12 sees overlaps and unset values that are not there in std::string and std::optional.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
include_directories(. runtime/include templates/include)

# For code that runs once a command: it compiles in about half the time.
set(brief_optimisation $<$<CONFIG:Release>:-O1>)

# Sets `variable` to the C++ sources of the given folders.
function(sources_in variable)
  list(TRANSFORM ARGN APPEND /*.cpp)
  file(GLOB found CONFIGURE_DEPENDS ${ARGN})
  set(${variable} ${found} PARENT_SCOPE)
endfunction()

add_subdirectory(support)
add_subdirectory(runtime)
add_subdirectory(generator)
add_subdirectory(tools)
add_subdirectory(examples)
if(TILESMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
