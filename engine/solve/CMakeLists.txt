policy_library(solve DEPENDS source facts classad USES PkgConfig::Z3)
