cmake_minimum_required(VERSION 3.22)
project(lensref VERSION 0.1.0 DESCRIPTION "The reference renderer for camera effects" LANGUAGES C CXX)

option(LENSREF_TESTS "Build the tests and benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(LENSREF_WERROR "Treat warnings as errors" OFF)
option(LENSREF_SANITIZE "Build with AddressSanitizer and UBSan" OFF)
option(LENSREF_FUZZ "Instrument for libFuzzer, and link tests/fuzz; needs clang" OFF)

include(cmake/Compiler.cmake)
include(cmake/Embed.cmake)
include(cmake/Modules.cmake)

# In dependency order: a module includes only those above it.
foreach(module base image optics frame scene graph passes gpu metrics pipeline report check)
  if(EXISTS ${PROJECT_SOURCE_DIR}/lib/${module}/CMakeLists.txt)
    add_subdirectory(lib/${module})
  endif()
endforeach()
foreach(folder reference lib/jobs app)
  if(EXISTS ${PROJECT_SOURCE_DIR}/${folder}/CMakeLists.txt)
    add_subdirectory(${folder})
  endif()
endforeach()

if(LENSREF_TESTS)
  enable_testing()
  add_subdirectory(tests)
endif()
