# The encoders make the compressed files that the tests read.
find_package(draco REQUIRED)
find_package(meshoptimizer REQUIRED)
lensref_test(scene lensref_scene draco::draco meshoptimizer::meshoptimizer)
