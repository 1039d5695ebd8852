whorl_library(gallery
  SOURCES commit.cc duplicates.cc findings.cc gallery_names.cc groundwork.cc housekeeper.cc
          local_reads.cc local_registry.cc local_writes.cc matching.cc mirror.cc reextraction.cc
          registry.cc sample_reader.cc stored_sweeps.cc subject_ids.cc write.cc write_group.cc
  DEPS whorl::extract whorl::messages whorl::search whorl::storage whorl::sweep absl::flat_hash_map
       absl::flat_hash_set absl::strings
  PRIVATE_DEPS whorl::formats whorl::image whorl::sample)
