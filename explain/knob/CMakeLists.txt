policy_library(explain_knob DEPENDS pool config facts source)
