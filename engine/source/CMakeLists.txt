policy_library(source USES dep_llvm nlohmann_json::nlohmann_json)
