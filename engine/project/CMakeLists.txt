policy_library(project DEPENDS pool startd source USES dep_llvm)
