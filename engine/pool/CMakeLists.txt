policy_library(pool DEPENDS config classad facts source USES dep_llvm)
