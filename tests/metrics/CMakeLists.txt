find_package(nlohmann_json REQUIRED)

lensref_test(metrics lensref_metrics lensref_reference nlohmann_json::nlohmann_json)
