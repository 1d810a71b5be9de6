policy_library(explain_findings DEPENDS explain_match eviction lint pool source)
