policy_library(fuzz_targets DEPENDS explain_job history lint_report project rules schedd startd)

if(CONDOR_POLICY_FUZZ)
  add_executable(fuzzer main.cpp)
  target_link_libraries(fuzzer PRIVATE fuzz_targets)
  target_link_options(fuzzer PRIVATE -fsanitize=fuzzer)
endif()
