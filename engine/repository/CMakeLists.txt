# It joins the libraries in the folders below it.
file(GLOB readers RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} CONFIGURE_DEPENDS */CMakeLists.txt)
set(names "")
foreach(reader ${readers})
  file(STRINGS ${reader} call REGEX "^policy_library\\(" LIMIT_COUNT 1)
  string(REGEX REPLACE "^policy_library\\(([a-z_]+).*" "\\1" name "${call}")
  list(APPEND names ${name})
endforeach()
policy_library(repository DEPENDS ${names} pool config source)
