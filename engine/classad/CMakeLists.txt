policy_library(classad DEPENDS source USES dep_llvm PkgConfig::PCRE2 pugixml::pugixml
               TEST_DEPENDS nlohmann_json::nlohmann_json)
