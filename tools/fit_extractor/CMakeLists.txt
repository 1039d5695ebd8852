whorl_program(fit_extractor
  SOURCES labels.cc main.cc training.cc trial.cc
  DEPS absl::str_format absl::strings whorl::evaluation whorl::extract whorl::formats whorl::match)
