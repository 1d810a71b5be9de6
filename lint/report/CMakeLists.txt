policy_library(lint_report DEPENDS lint USES dep_llvm pugixml::pugixml)
