# Each shim holds the runtime, exports only its vendor's names, and needs none of the vendor's headers.
add_library(tilesmith_shim OBJECT blas_call.cpp original.cpp routine_call.cpp server.cpp workspace_pool.cpp)
target_compile_options(tilesmith_shim PRIVATE $<$<CONFIG:Release>:-O2>)

foreach(vendor cublas hipblas)
  add_library(tilesmith_${vendor} MODULE ${vendor}.cpp)
  target_link_libraries(tilesmith_${vendor} PRIVATE tilesmith_shim tilesmith_core)
  target_compile_options(tilesmith_${vendor} PRIVATE $<$<CONFIG:Release>:-O2>)
  target_link_options(tilesmith_${vendor} PRIVATE LINKER:--version-script=${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
endforeach()
target_sources(tilesmith_cublas PRIVATE cublaslt.cpp)
