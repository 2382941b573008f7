sources_in(sources config tensile reader families families/wgmma families/dmma families/mma families/mma_amd families/bitmap families/thin families/simt families/csr emit library)
add_library(tilesmith_generator STATIC ${sources})
compile_in_batches(tilesmith_generator)
target_link_libraries(tilesmith_generator
                      PUBLIC tilesmith_core tilesmith_support nlohmann_json::nlohmann_json
                      PRIVATE yaml-cpp::yaml-cpp)
# NVRTC is opened by name, and opens its builtins so. Only the older kind of search path extends to that.
target_link_options(tilesmith_generator INTERFACE LINKER:--disable-new-dtags)
target_compile_options(tilesmith_generator PRIVATE ${brief_optimisation})
set_source_files_properties(emit/templates.cpp PROPERTIES COMPILE_DEFINITIONS TILESMITH_PYTHON="${TILESMITH_PYTHON}")

# The program looks for these in ../share/tilesmith.
file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/share/tilesmith)
foreach(folder templates configs)
  file(CREATE_LINK ${PROJECT_SOURCE_DIR}/${folder} ${PROJECT_BINARY_DIR}/share/tilesmith/${folder} SYMBOLIC)
endforeach()
