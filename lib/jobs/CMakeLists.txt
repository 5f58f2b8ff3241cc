find_package(nlohmann_json REQUIRED)

lensref_module(jobs
  PUBLIC lensref_scene lensref_pipeline lensref_metrics lensref_check lensref_report
    lensref_reference
  PRIVATE nlohmann_json::nlohmann_json)
set_property(SOURCE fingerprint.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  LENSREF_VERSION="${PROJECT_VERSION}")
lensref_embed(lensref_jobs StarterModel ${PROJECT_SOURCE_DIR}/scenes/models/avenue.glb)
