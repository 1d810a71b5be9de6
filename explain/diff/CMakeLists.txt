policy_library(explain_diff DEPENDS pool match prove solve synth)
