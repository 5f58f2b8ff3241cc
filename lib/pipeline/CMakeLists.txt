find_package(Eigen3 REQUIRED)

lensref_module(pipeline PUBLIC lensref_gpu lensref_passes PRIVATE lensref_metrics Eigen3::Eigen)
