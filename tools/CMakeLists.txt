# The programs that fit Whorl's constants.
add_subdirectory(fit_extractor)
add_subdirectory(fit_sweep_matcher)
