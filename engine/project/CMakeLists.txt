policy_library(project DEPENDS pool synth source USES dep_llvm)
