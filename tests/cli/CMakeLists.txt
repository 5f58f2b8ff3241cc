find_package(nlohmann_json REQUIRED)

lensref_test(cli lensref_frame nlohmann_json::nlohmann_json)
add_dependencies(cli_test lensref)
