policy_library(editor DEPENDS rules lint_fix lint_report explain_knob project schedd USES dep_llvm)

if(BUILD_TESTING)
  foreach(name protocol features neovim)
    add_test(NAME editor-${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/run ${name}_test)
    set_tests_properties(editor-${name} PROPERTIES ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR})
  endforeach()
endif()
