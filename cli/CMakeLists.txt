# The command line is the one place that may use every library.
set(everything "")
foreach(library ${libraries})
  file(STRINGS ${PROJECT_SOURCE_DIR}/${library} call REGEX "^policy_library\\(" LIMIT_COUNT 1)
  string(REGEX REPLACE "^policy_library\\(([a-z_]+).*" "\\1" name "${call}")
  list(APPEND everything ${name})
endforeach()
list(REMOVE_ITEM everything cli)

policy_library(cli DEPENDS ${everything} USES CLI11::CLI11)
set_source_files_properties(arguments.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
set_source_files_properties(commands.cpp PROPERTIES COMPILE_DEFINITIONS CONDOR_POLICY_VERSION="${PROJECT_VERSION}")

add_executable(condor-policy main.cpp)
target_link_libraries(condor-policy PRIVATE cli)

if(BUILD_TESTING)
  file(GLOB transcripts CONFIGURE_DEPENDS tests/*.t)
  foreach(transcript ${transcripts})
    get_filename_component(name ${transcript} NAME)
    add_test(NAME ${name} COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/tests/run ${transcript})
    set_tests_properties(${name} PROPERTIES ENVIRONMENT BUILD_DIR=${PROJECT_BINARY_DIR})
  endforeach()
endif()
