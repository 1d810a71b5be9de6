policy_library(eviction DEPENDS explain_hold history schedd startd pool facts classad source)
