policy_library(rules_scene DEPENDS lint match solve synth facts)
