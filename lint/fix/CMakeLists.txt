policy_library(lint_fix DEPENDS lint repository_common pool config facts classad source TEST_DEPENDS rules)
