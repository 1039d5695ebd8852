whorl_library(index
  SOURCES bit_sampling_index.cc codebook.cc cylinder_index.cc disk_index.cc index.cc minutia_disk.cc
          posting_table.cc triangles.cc triplet_index.cc triplet_votes.cc
  DEPS whorl::minutiae
  PRIVATE_DEPS absl::str_format absl::strings hwy::hwy)
