find_package(OpenEXR REQUIRED)
find_library(LENSREF_TINYEXR tinyexr REQUIRED)

lensref_test(image lensref_frame OpenEXR::OpenEXR ${LENSREF_TINYEXR})
