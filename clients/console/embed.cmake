# Writes OUTPUT, a source that defines PageFiles() with the text of FILES.

set(entries "")
foreach(file IN LISTS FILES)
  cmake_path(GET file FILENAME name)
  file(READ ${file} text)
  string(APPEND entries "      {\"${name}\", R\"whorl(${text})whorl\"},\n")
endforeach()

file(WRITE ${OUTPUT} "#include \"clients/console/page_files.h\"

std::span<const whorl::console::PageFile> whorl::console::PageFiles() {
  static constexpr PageFile kFiles[] = {
${entries}  };
  return kFiles;
}
")
