policy_library(lint DEPENDS pool config source USES dep_llvm)
