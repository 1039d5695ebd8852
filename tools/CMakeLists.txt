# The programs that fit Whorl's constants.
find_package(Eigen3 REQUIRED NO_MODULE)

add_subdirectory(fit_extractor)
add_subdirectory(fit_matcher)
add_subdirectory(fit_sweep_matcher)
