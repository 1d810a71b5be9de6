policy_library(config DEPENDS source classad USES dep_llvm)
