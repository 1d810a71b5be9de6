policy_library(classad DEPENDS source USES dep_llvm PkgConfig::PCRE2 pugixml::pugixml)
