# These tests use an installed copy, which has been moved, as a user's project would.
set(environment TILESMITH_BUILD=${PROJECT_BINARY_DIR} CMAKE_COMMAND=${CMAKE_COMMAND} PYTHONDONTWRITEBYTECODE=1
                PYTHONPATH=${PROJECT_BINARY_DIR}/python CUDA_INCLUDE_DIR=${CUDA_INCLUDE_DIR} CUBLASLT_LIBRARY=${CUBLASLT_LIBRARY})

add_test(NAME Shipping.Install COMMAND ${Python_EXECUTABLE} ${CMAKE_CURRENT_SOURCE_DIR}/installed.py)
set_tests_properties(Shipping.Install PROPERTIES FIXTURES_SETUP installed ENVIRONMENT "${environment}")

# tools/setup may have fetched PyTorch for the CPU, with a Python of its own. It must load the same extension module.
file(GLOB torch_python CONFIGURE_DEPENDS
     ${PROJECT_SOURCE_DIR}/build/torch/bin/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR})
# The other tests of PyTorch would take another minute.
set(with_fetched_torch test_torch test_torch_checkpoints test_torch_models test_torch_modules)

# Each class is one test of ctest, and counts as skipped if any part of it was.
file(GLOB files CONFIGURE_DEPENDS test_*.py)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${files})
foreach(file IN LISTS files)
  cmake_path(GET file STEM module)
  file(STRINGS ${file} classes REGEX "^class Test")
  list(TRANSFORM classes REPLACE "^class Test([A-Za-z0-9]+).*" "\\1")
  foreach(class IN LISTS classes)
    set(python ${Python_EXECUTABLE})
    if(torch_python AND module IN_LIST with_fetched_torch AND NOT class MATCHES "OnGpu$")
      set(python ${torch_python})
    endif()
    add_test(NAME Shipping.${class} COMMAND ${python} -m unittest -v ${module}.Test${class}
             WORKING_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR})
    set_tests_properties(Shipping.${class} PROPERTIES FIXTURES_REQUIRED installed ENVIRONMENT "${environment}"
                                                      SKIP_REGULAR_EXPRESSION "\n(OK|NO TESTS RAN) \\(skipped" TIMEOUT 3000)
  endforeach()
endforeach()
