find_package(OpenEXR REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(CODECS REQUIRED IMPORTED_TARGET libdeflate spng)

lensref_module(image PUBLIC lensref_base
  PRIVATE OpenEXR::OpenEXR PkgConfig::CODECS EXCLUDE /oiio_module/)

# OpenImageIO loads hundreds of libraries, so only this module links it. It is opened on demand.
pkg_check_modules(OIIO REQUIRED IMPORTED_TARGET OpenImageIO)
lensref_loadable(oiio lensref_image oiio_module/oiio_module.cpp PkgConfig::OIIO fmt::fmt)
