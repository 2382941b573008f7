# Gives tilesmith::tilesmith, tilesmith::static, tilesmith::program and tilesmith_add_library.
include("${CMAKE_CURRENT_LIST_DIR}/tilesmithTargets.cmake")
include("${CMAKE_CURRENT_LIST_DIR}/tilesmith_add_library.cmake")
