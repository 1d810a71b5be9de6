policy_library(project DEPENDS repository pool startd source)
