sources_in(sources model model/costs model/epilogues model/csr model/level3 model/contraction devices devices/cuda devices/hip library formats gemm level3 contraction moe csr api)
add_library(tilesmith_core STATIC ${sources})
target_include_directories(tilesmith_core SYSTEM PUBLIC ${CUDA_INCLUDE_DIR})
target_link_libraries(tilesmith_core PUBLIC nlohmann_json::nlohmann_json Threads::Threads ${CMAKE_DL_LIBS})
target_compile_options(tilesmith_core PRIVATE -fno-math-errno $<$<CONFIG:Release>:-O2>)

set(public_headers $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)

# The runtime that users link: the same code, with only the C API exported.
add_library(tilesmith SHARED $<TARGET_OBJECTS:tilesmith_core>)
add_library(tilesmith::tilesmith ALIAS tilesmith)
target_include_directories(tilesmith INTERFACE ${public_headers})
target_link_libraries(tilesmith PRIVATE Threads::Threads ${CMAKE_DL_LIBS})
target_link_options(tilesmith PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
set_target_properties(tilesmith PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION ${PROJECT_VERSION_MAJOR})

# The static one is a single object whose other symbols are local, so that they cannot clash with a user's own copy of
# nlohmann/json. objcopy makes GCC's unique symbols local only once they are weak.
add_custom_command(OUTPUT runtime.o
                   COMMAND ${CMAKE_LINKER} -r --force-group-allocation $<TARGET_OBJECTS:tilesmith_core> -o joined.o
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --weaken-symbol=_Z* joined.o
                   COMMAND ${CMAKE_OBJCOPY} --wildcard --keep-global-symbol=tsm_* joined.o runtime.o
                   DEPENDS tilesmith_core COMMAND_EXPAND_LISTS VERBATIM)
add_library(tilesmith_static STATIC runtime.o)
add_library(tilesmith::static ALIAS tilesmith_static)
set_target_properties(tilesmith_static PROPERTIES OUTPUT_NAME tilesmith EXPORT_NAME static LINKER_LANGUAGE C)
target_include_directories(tilesmith_static INTERFACE ${public_headers})
target_link_libraries(tilesmith_static INTERFACE stdc++ m pthread ${CMAKE_DL_LIBS})

sources_in(sources devices/emulator)
add_library(tilesmith_emulator MODULE ${sources})
target_link_libraries(tilesmith_emulator PRIVATE tilesmith_support)
# The fortified longjmp refuses to change stacks, which is what fibers do.
target_compile_options(tilesmith_emulator PRIVATE -U_FORTIFY_SOURCE -fcf-protection=none)
add_dependencies(tilesmith tilesmith_emulator)
add_dependencies(tilesmith_static tilesmith_emulator)

add_subdirectory(shims)
if(nanobind_FOUND)
  add_subdirectory(python)
endif()
