policy_library(rules_quotas DEPENDS lint negotiator)
