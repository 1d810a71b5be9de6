policy_library(schedd DEPENDS startd pool config classad facts source)
