policy_library(source USES dep_llvm nlohmann_json::nlohmann_json)

# The tables of facts name their newest release, so adding one needs no other edit.
set(table ${PROJECT_SOURCE_DIR}/engine/facts/data/knobs.tsv)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${table})
file(STRINGS ${table} heading REGEX "^# Newest release: " LIMIT_COUNT 1)
string(REGEX REPLACE ".* ([0-9]+)\\.([0-9]+)\\.([0-9]+)$" "\\1,\\2,\\3" newest "${heading}")
target_compile_definitions(source PRIVATE CONDOR_POLICY_NEWEST_RELEASE=${newest})
