find_package(fmt REQUIRED)
find_package(Threads REQUIRED)
find_package(SPIRV-Tools-opt REQUIRED)
find_package(glslang REQUIRED)
find_package(spirv_cross_core REQUIRED)
find_path(LENSREF_VOLK_INCLUDE volk.h REQUIRED)

lensref_module(gpu PUBLIC lensref_graph PRIVATE spirv-cross-core EXCLUDE "/gpu/(glslang|d3d12)/")
target_include_directories(lensref_gpu SYSTEM PRIVATE ${LENSREF_VOLK_INCLUDE})

lensref_loadable(glslang lensref_gpu glslang/entry.cpp fmt::fmt SPIRV-Tools-opt
  glslang::glslang glslang::SPIRV glslang::glslang-default-resource-limits)
target_compile_definitions(lensref_glslang PRIVATE ENABLE_HLSL)
