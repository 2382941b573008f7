sources_in(sources core csr devices devices/cuda devices/hip)
add_library(tilesmith_core STATIC ${sources})
target_include_directories(tilesmith_core SYSTEM PUBLIC ${CUDA_INCLUDE_DIR})
target_link_libraries(tilesmith_core PRIVATE nlohmann_json::nlohmann_json PUBLIC Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(tilesmith_core PRIVATE $<$<CONFIG:Release>:-O2>)

# The runtime that users link: the same code, with only the C API exported.
add_library(tilesmith SHARED $<TARGET_OBJECTS:tilesmith_core>)
add_library(tilesmith::tilesmith ALIAS tilesmith)
target_include_directories(tilesmith INTERFACE include)
target_link_libraries(tilesmith PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tilesmith PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tilesmith PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

sources_in(sources devices/emulator)
add_library(tilesmith_emulator MODULE ${sources})
target_link_libraries(tilesmith_emulator PRIVATE tilesmith_support)
# The fortified longjmp refuses to change stacks, which is what fibers do.
target_compile_options(tilesmith_emulator PRIVATE -U_FORTIFY_SOURCE -fcf-protection=none)
add_dependencies(tilesmith tilesmith_emulator)
