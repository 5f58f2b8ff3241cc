find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
find_package(nlohmann_json REQUIRED)
find_path(LENSREF_STB_INCLUDE stb_image.h PATH_SUFFIXES stb REQUIRED)
find_library(LENSREF_STB stb REQUIRED)

lensref_module(scene PUBLIC lensref_frame PRIVATE
  draco::draco meshoptimizer::meshoptimizer nlohmann_json::nlohmann_json ${LENSREF_STB})
target_include_directories(lensref_scene SYSTEM PRIVATE ${LENSREF_STB_INCLUDE})
