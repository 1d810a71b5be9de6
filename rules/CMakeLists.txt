# Each group's folder is the library rules_<folder>.
file(GLOB groups RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
list(TRANSFORM groups REPLACE "(.*)/CMakeLists.txt" "rules_\\1")
policy_library(rules DEPENDS lint ${groups} TEST_DEPENDS lint_report)
