policy_library(explain_page DEPENDS source)
