policy_library(prove DEPENDS solve simulate negotiator schedd startd pool facts classad source)
