cmake_minimum_required(VERSION 3.25)
project(tilesmith VERSION 0.2.0 LANGUAGES C CXX DESCRIPTION "Generated GPU kernels for matrix products")

option(TILESMITH_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(TILESMITH_INSTALL "Make rules for cmake --install and CPack" ${PROJECT_IS_TOP_LEVEL})
option(TILESMITH_BATCHES "Compile the generator, tools and tests in batches, which takes half the time" ON)
option(TILESMITH_WERROR "Treat warnings as errors" OFF)
set(TILESMITH_SHIPPED_CONFIGS "" CACHE STRING "Configs of a library to install as share/tilesmith/library.tsm")
set(TILESMITH_SHIPPED_TARGETS sm_90a CACHE STRING "Its targets")

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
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
include(cmake/tilesmith_add_library.cmake)

cmake_path(GET NVRTC_LIBRARY PARENT_PATH nvrtc_folder)
set(CMAKE_BUILD_RPATH ${CMAKE_LIBRARY_OUTPUT_DIRECTORY} ${nvrtc_folder})  # NVRTC and the emulator are opened by name

# GCC 12 sees overlaps and unset values that are not there in std::string and std::optional.
add_compile_options(-Wall -Wextra -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-restrict;-Wno-maybe-uninitialized>")
include_directories(. runtime/include templates/include)

# For code that runs once a command: it compiles in about half the time.
set(brief_optimisation $<$<CONFIG:Release>:-O1>)

# Sets `variable` to the C++ sources of the given folders.
function(sources_in variable)
  set(all)
  foreach(folder IN LISTS ARGN)
    file(GLOB found CONFIGURE_DEPENDS ${folder}/*.cpp)
    string(MAKE_C_IDENTIFIER ${folder} batch)
    set_source_files_properties(${found} PROPERTIES UNITY_GROUP ${batch})
    list(APPEND all ${found})
  endforeach()
  set(${variable} ${all} PARENT_SCOPE)
endfunction()

# A folder at a time, so the private names of its sources must differ.
function(compile_in_batches target)
  set_target_properties(${target} PROPERTIES UNITY_BUILD ${TILESMITH_BATCHES} UNITY_BUILD_MODE GROUP)
endfunction()

add_subdirectory(support)
add_subdirectory(runtime)
add_subdirectory(generator)
add_subdirectory(tools)
add_subdirectory(examples)
if(TILESMITH_INSTALL)
  include(cmake/install.cmake)
endif()
if(TILESMITH_INSTALL AND PROJECT_IS_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
if(TILESMITH_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
