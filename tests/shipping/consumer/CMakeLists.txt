# A user's project. With -DREPOSITORY=URL it fetches tilesmith, and otherwise finds an installed one.
cmake_minimum_required(VERSION 3.25)
project(consumer LANGUAGES C)

if(REPOSITORY)
  include(FetchContent)
  FetchContent_Declare(tilesmith GIT_REPOSITORY ${REPOSITORY} GIT_TAG ${COMMIT})
  FetchContent_MakeAvailable(tilesmith)
elseif(NOT TARGET tilesmith::program)
  find_package(tilesmith 0.1 REQUIRED)
endif()

tilesmith_add_library(inside CONFIGS configs TARGETS sm_80 sm_90a EMBED)
add_executable(embedded main.c)
target_compile_definitions(embedded PRIVATE EMBEDDED)
target_link_libraries(embedded PRIVATE inside)

tilesmith_add_library(beside CONFIGS configs/f32.yaml TARGETS sm_90a)
add_executable(shared main.c)
target_link_libraries(shared PRIVATE beside)
file(GENERATE OUTPUT where.txt CONTENT "${beside_FILE}")
