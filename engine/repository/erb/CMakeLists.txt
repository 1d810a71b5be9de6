policy_library(repository_erb DEPENDS repository_common classad)

if(BUILD_TESTING)
  add_executable(render-erb main.cpp)
  target_link_libraries(render-erb PRIVATE repository_erb)
  add_test(NAME compare-erb COMMAND ${PROJECT_SOURCE_DIR}/tools/compare-erb --build ${PROJECT_BINARY_DIR} --count 300)
endif()
