find_package(nlohmann_json REQUIRED)

set(modules passes)
foreach(module scene pipeline metrics report check reference)
  if(TARGET lensref_${module})
    list(APPEND modules ${module})
  endif()
endforeach()
list(TRANSFORM modules PREPEND lensref_)
lensref_module(jobs PUBLIC ${modules} PRIVATE nlohmann_json::nlohmann_json)
set_property(SOURCE fingerprint.cpp APPEND PROPERTY COMPILE_DEFINITIONS
  LENSREF_VERSION="${PROJECT_VERSION}")
lensref_embed(lensref_jobs StarterModel ${PROJECT_SOURCE_DIR}/scenes/models/avenue.glb)
