find_package(OpenEXR REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libdeflate spng)

lensref_module(image PUBLIC lensref_base
  PRIVATE OpenEXR::OpenEXR PkgConfig::CODECS EXCLUDE /oiio_module/)

# OpenImageIO loads hundreds of libraries, so only this module links it. It is opened on demand.
pkg_check_modules(OIIO REQUIRED IMPORTED_TARGET OpenImageIO)
add_library(lensref_oiio MODULE oiio_module/oiio_module.cpp)
target_include_directories(lensref_oiio PRIVATE ${PROJECT_SOURCE_DIR}/lib)
target_link_libraries(lensref_oiio PRIVATE PkgConfig::OIIO fmt::fmt)
set_target_properties(lensref_oiio PROPERTIES PREFIX "" LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
add_dependencies(lensref_image lensref_oiio)
install(TARGETS lensref_oiio LIBRARY DESTINATION lib/lensref)
