policy_library(repository_jinja DEPENDS repository_common classad TEST_DEPENDS repository_shell)

if(BUILD_TESTING)
  add_executable(render-jinja main.cpp)
  target_link_libraries(render-jinja PRIVATE repository_jinja)
  # The Python that has the jinja2 of the system.
  add_test(NAME compare-jinja COMMAND /usr/bin/python3 ${PROJECT_SOURCE_DIR}/tools/compare-jinja $<TARGET_FILE:render-jinja> --count 200)
endif()
