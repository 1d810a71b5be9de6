find_package(ZLIB REQUIRED)
policy_library(history DEPENDS source classad USES ZLIB::ZLIB)
