policy_library(config DEPENDS source facts classad USES dep_llvm)
