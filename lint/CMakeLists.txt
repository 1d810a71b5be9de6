policy_library(lint DEPENDS project repository pool config source USES dep_llvm)
