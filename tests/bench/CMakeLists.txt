# Not a test: scripts/bench runs it.
if(NOT CMAKE_SYSTEM_NAME STREQUAL Linux)
  return()
endif()

find_package(nlohmann_json REQUIRED)

lensref_sources(sources)
add_executable(lensref_bench ${sources} ../cli/run_cli.cpp)
set_target_properties(lensref_bench PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
target_link_libraries(lensref_bench PRIVATE lensref_in_memory lensref_test_support
  nlohmann_json::nlohmann_json)
set_property(SOURCE programs.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  LENSREF_SHARED="${LENSREF_SHARED}")
