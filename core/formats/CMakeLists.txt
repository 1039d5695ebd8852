whorl_library(formats
  SOURCES
    image_record.cc
    iso_minutiae.cc
    minutia_list.cc
    minutiae_record.cc
    tagged_record.cc
    transaction.cc
    xyt.cc
  DEPS whorl::minutiae
  PRIVATE_DEPS absl::strings)
