find_package(nlohmann_json REQUIRED)
find_path(LENSREF_DEFLATE_INCLUDE libdeflate.h REQUIRED)
find_library(LENSREF_DEFLATE deflate REQUIRED)

lensref_module(report PUBLIC lensref_image PRIVATE nlohmann_json::nlohmann_json ${LENSREF_DEFLATE})
target_include_directories(lensref_report SYSTEM PRIVATE ${LENSREF_DEFLATE_INCLUDE})

file(GLOB page CONFIGURE_DEPENDS page/*)
lensref_embed(lensref_report ReportPageFiles ${page})
