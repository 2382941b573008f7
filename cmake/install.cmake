# The installed parts find each other by relative paths, so the folders are fixed and the tree may be moved.
include(CMakePackageConfigHelpers)

# Where the program looks for NVRTC.
cmake_path(IS_PREFIX PROJECT_SOURCE_DIR "${nvrtc_folder}" is_nvrtc_in_checkout)
if(SKBUILD)
  set(nvrtc_folder $ORIGIN/../../nvidia/cu13/lib)
elseif(is_nvrtc_in_checkout)
  file(GLOB nvrtc_files "${nvrtc_folder}/libnvrtc.so.*" "${nvrtc_folder}/libnvrtc-builtins.so.*")
  install(FILES ${nvrtc_files} DESTINATION lib/tilesmith)
  unset(nvrtc_folder)
endif()
set(search_path $ORIGIN/../lib $ORIGIN/../lib/tilesmith ${nvrtc_folder} /usr/local/cuda/lib64)
set_target_properties(tilesmith_program PROPERTIES INSTALL_RPATH "${search_path}")
set_target_properties(tilesmith PROPERTIES INSTALL_RPATH $ORIGIN)
set_target_properties(tilesmith_emulator PROPERTIES INSTALL_RPATH $ORIGIN/tilesmith)

install(TARGETS tilesmith tilesmith_static tilesmith_program EXPORT tilesmithTargets RUNTIME_DEPENDENCY_SET linked
        RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(TARGETS tilesmith_emulator tilesmith_cublas tilesmith_hipblas DESTINATION lib)
if(SKBUILD)
  # A wheel brings all that it links but the C and C++ runtimes.
  install(RUNTIME_DEPENDENCY_SET linked DESTINATION lib/tilesmith
          PRE_EXCLUDE_REGEXES [[^lib(c|m|dl|pthread|gcc_s|stdc\+\+)\.so]] ^ld-)
endif()
install(DIRECTORY runtime/include/ DESTINATION include)
set(not_shipped PATTERN __pycache__ EXCLUDE REGEX "examples/CMakeLists.txt$" EXCLUDE)
install(DIRECTORY templates configs examples DESTINATION share/tilesmith ${not_shipped})
install(DIRECTORY docs DESTINATION share/doc/tilesmith)
install(FILES README.md CHANGELOG.md DESTINATION share/doc/tilesmith)
# What the manual links to.
install(DIRECTORY runtime/include DESTINATION share/doc/tilesmith/runtime)
install(DIRECTORY examples DESTINATION share/doc/tilesmith ${not_shipped})

# A project that asks for an earlier release works with this one.
write_basic_package_version_file(tilesmithConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(EXPORT tilesmithTargets NAMESPACE tilesmith:: DESTINATION lib/cmake/tilesmith)
install(FILES cmake/tilesmithConfig.cmake cmake/tilesmith_add_library.cmake cmake/embedded.c.in cmake/embedded.h.in
              ${PROJECT_BINARY_DIR}/tilesmithConfigVersion.cmake DESTINATION lib/cmake/tilesmith)
configure_file(cmake/tilesmith.pc.in tilesmith.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/tilesmith.pc DESTINATION lib/pkgconfig)

if(TILESMITH_SHIPPED_CONFIGS)
  file(GLOB tuning_results CONFIGURE_DEPENDS configs/tuned/*.jsonl)
  tilesmith_add_library(shipped CONFIGS ${TILESMITH_SHIPPED_CONFIGS} TARGETS ${TILESMITH_SHIPPED_TARGETS}
                        DEPENDS ${tuning_results})
  install(FILES ${shipped_FILE} DESTINATION share/tilesmith RENAME library.tsm)
endif()
