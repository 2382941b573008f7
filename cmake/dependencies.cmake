# Finds everything that the build needs. tools/setup installs what is missing.
find_package(Threads REQUIRED)
find_package(nlohmann_json 3.10 REQUIRED)
find_package(fmt REQUIRED)
find_package(yaml-cpp REQUIRED)
find_package(CLI11 REQUIRED)
find_path(BOOST_INCLUDE_DIR boost/uuid/name_generator_sha1.hpp REQUIRED)
if(NOT TARGET yaml-cpp::yaml-cpp)
  add_library(yaml-cpp::yaml-cpp ALIAS yaml-cpp)
endif()

# A toolkit, or NVIDIA's wheels, which have no nvcc and so are no toolkit to CMake's own search.
find_program(NVCC nvcc)
cmake_path(SET nvcc_root NORMALIZE "${NVCC}/../..")
set(cuda_roots $ENV{CUDA_HOME} $ENV{CUDA_PATH} ${PROJECT_SOURCE_DIR}/build/wheels/nvidia/cu13 /usr/local/cuda ${nvcc_root})
if(SKBUILD)
  # Without a toolkit, the wheels that pip brought for the build.
  execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(*(p + '/nvidia/cu13' for p in sys.path), sep=';', end='')"
                  OUTPUT_VARIABLE wheel_roots)
  list(APPEND cuda_roots ${wheel_roots})
endif()
find_path(CUDA_INCLUDE_DIR nvrtc.h HINTS ${cuda_roots} PATH_SUFFIXES include REQUIRED)
find_library(NVRTC_LIBRARY NAMES nvrtc libnvrtc.so.13 NAMES_PER_DIR HINTS ${CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib REQUIRED)
find_library(CUBLASLT_LIBRARY NAMES cublasLt libcublasLt.so.13 HINTS ${CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)

function(require_jinja result python)
  execute_process(COMMAND ${python} -c "import jinja2" RESULT_VARIABLE failed OUTPUT_QUIET ERROR_QUIET)
  if(failed)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()
find_program(TILESMITH_PYTHON NAMES python3 python VALIDATOR require_jinja REQUIRED DOC "A Python that has Jinja2")

# Optional: mpirun for check and tune, and bench's 2:4 peer, whose wheel comes with PyTorch.
find_package(MPI QUIET COMPONENTS C)
execute_process(COMMAND ${TILESMITH_PYTHON} -c "import sys; print(*(p + '/nvidia' for p in sys.path), sep=';', end='')"
                OUTPUT_VARIABLE wheel_folders)
list(APPEND wheel_folders ${PROJECT_SOURCE_DIR}/build/wheels/nvidia)
find_path(CUSPARSELT_INCLUDE_DIR cusparseLt.h HINTS ${wheel_folders} ${CUDA_INCLUDE_DIR} PATH_SUFFIXES cusparselt/include cu13/include)
find_library(CUSPARSELT_LIBRARY NAMES cusparseLt libcusparseLt.so.0 HINTS ${CUSPARSELT_INCLUDE_DIR}/.. PATH_SUFFIXES lib64 lib)

# Optional, but for a wheel: the Python package.
if(PROJECT_IS_TOP_LEVEL)
  if(NOT Python_EXECUTABLE)
    set(Python_EXECUTABLE ${TILESMITH_PYTHON})
  endif()
  find_package(Python 3.10 QUIET COMPONENTS Interpreter Development.Module)
endif()
if(Python_FOUND)
  execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_folder
                  OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
  find_package(nanobind CONFIG QUIET HINTS ${nanobind_folder})
endif()
if(SKBUILD AND NOT nanobind_FOUND)
  message(FATAL_ERROR "A wheel needs nanobind, and the headers of Python 3.10 or later (python3-dev)")
endif()
