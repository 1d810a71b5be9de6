policy_library(rules_scene DEPENDS lint negotiator solve schedd startd facts)
