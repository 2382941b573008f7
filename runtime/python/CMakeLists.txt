# The package is put together in python/ of the build folder. In a wheel, it is also the install prefix.
set(CMAKE_EXPORT_COMPILE_COMMANDS OFF)  # nanobind's own sources are not ours to lint
add_compile_options(${brief_optimisation})
nanobind_add_module(_native NOMINSIZE native.cpp ../model/epilogues/definition.cpp ../model/epilogues/syntax.cpp)
target_link_libraries(_native PRIVATE tilesmith::tilesmith)
set(package ${PROJECT_BINARY_DIR}/python/tilesmith)
set_target_properties(_native PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH $ORIGIN/lib
                                         EXPORT_COMPILE_COMMANDS ON)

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
