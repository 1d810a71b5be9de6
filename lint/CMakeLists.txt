policy_library(lint DEPENDS repository pool config source USES dep_llvm)
