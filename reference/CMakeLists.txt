find_package(embree REQUIRED)

lensref_module(reference PUBLIC lensref_scene PRIVATE embree)
target_compile_definitions(lensref_reference PRIVATE LENSREF_EMBREE=${embree_VERSION_MAJOR})
