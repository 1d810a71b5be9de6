policy_library(lint_fix DEPENDS lint pool config facts classad source TEST_DEPENDS rules)
