find_package(fmt REQUIRED)
find_package(hwy REQUIRED)
find_package(nlohmann_json REQUIRED)
find_package(TBB REQUIRED)
find_package(tomlplusplus REQUIRED)
find_path(LENSREF_XXHASH_INCLUDE xxhash.h REQUIRED)
find_library(LENSREF_XXHASH xxhash REQUIRED)

lensref_module(base OWN_OPTIONS PUBLIC fmt::fmt hwy::hwy nlohmann_json::nlohmann_json
  PRIVATE TBB::tbb tomlplusplus::tomlplusplus ${LENSREF_XXHASH} ${CMAKE_DL_LIBS})
target_include_directories(lensref_base SYSTEM PRIVATE ${LENSREF_XXHASH_INCLUDE})
# Leaves AVX-512, AVX2 and SSE4 on x86, and NEON on Arm, whose vectors all have operators.
target_compile_definitions(lensref_base PUBLIC HWY_DISABLE_PCLMUL_AES
  "HWY_DISABLED_TARGETS=(HWY_SSSE3|HWY_AVX3_DL|HWY_SVE|HWY_SVE2|HWY_SVE_256|HWY_SVE2_128)")
