lensref_test(gpu lensref_gpu)
target_include_directories(gpu_test SYSTEM PRIVATE ${LENSREF_VOLK_INCLUDE})
if(LENSREF_VKD3D)
  set_source_files_properties(d3d12_queue_test.cpp PROPERTIES
    COMPILE_OPTIONS -isystem${LENSREF_VKD3D}/include/vkd3d)
endif()
find_package(spirv_cross_core REQUIRED)
target_link_libraries(gpu_test PRIVATE spirv-cross-core)
