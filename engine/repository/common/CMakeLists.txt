policy_library(repository_common DEPENDS pool config source USES PkgConfig::YAML)
