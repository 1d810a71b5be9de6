policy_library(explain_diff DEPENDS pool match solve synth)
