# Baselines that the scripts here look for beside the command. They are not installed.
add_executable(gmp_loop gmp_loop.c)
set_target_properties(gmp_loop PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(gmp_loop PRIVATE PkgConfig::GMP)
