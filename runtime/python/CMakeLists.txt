# The package is put together in python/ of the build folder. In a wheel, it is also the install prefix.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # nanobind's own sources are not ours to lint
add_compile_options(${brief_optimisation})
sources_in(sources native ../on_demand)
nanobind_add_module(_native NOMINSIZE ${sources})
compile_in_batches(_native)
# It holds the runtime, whose names must not meet those of another copy in the process.
target_link_libraries(_native PRIVATE tilesmith_core tilesmith_support)
target_link_options(_native PRIVATE LINKER:--exclude-libs,ALL)
# The newer kind of search path would hide Python's own, and with it the C++ runtime that conda's PyTorch needs.
target_link_options(_native PRIVATE LINKER:--disable-new-dtags)
add_dependencies(_native tilesmith_emulator)
set(package ${PROJECT_BINARY_DIR}/python/tilesmith)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} EXPORT_COMPILE_COMMANDS ON
                                         INSTALL_RPATH "$ORIGIN/lib;$ORIGIN/lib/tilesmith")

file(MAKE_DIRECTORY ${package})
file(GLOB modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/tilesmith tilesmith/*.*)
foreach(module IN LISTS modules)
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tilesmith/${module} ${package}/${module} SYMBOLIC)
endforeach()
foreach(folder bin share)
  file(CREATE_LINK ${PROJECT_BINARY_DIR}/${folder} ${package}/${folder} SYMBOLIC)
endforeach()

if(SKBUILD)
  install(TARGETS _native DESTINATION .)
endif()
