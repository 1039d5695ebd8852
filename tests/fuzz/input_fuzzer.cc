// The text that `whorl` reads: lists of minutiae, exports and manifests.

#include <cmath>
#include <sstream>

#include "absl/strings/str_cat.h"
#include "clients/input/export_file.h"
#include "clients/input/manifest.h"
#include "clients/input/minutia_text.h"
#include "tests/fuzz/target.h"

namespace whorl::fuzz {
namespace {

std::vector<std::string> ListSeeds() {
  return {"x,y,angle,type\n10,20,30.5,ending\n40,50,270,bifurcation\n",
          "\xef\xbb\xbfTitle\r\n\"Y\";X;Theta;note\r\n1,5;2;300;\"a;b\"\r\n;;\r\n",
          "# comment\n10 20 30\n40  50 -60\n"};
}

void ReadList(std::string_view bytes) {
  const absl::StatusOr<v1::MinutiaList> list = ParseMinutiaText(bytes);
  Expect(list.ok() || absl::IsInvalidArgument(list.status()), "a bad list is INVALID_ARGUMENT");
  if (!list.ok()) return;
  for (const v1::Minutia& minutia : list->minutiae()) {
    Expect(std::isfinite(minutia.x()) && std::isfinite(minutia.y()) &&
               std::isfinite(minutia.angle_degrees()),
           "the numbers are finite");
  }
}

std::vector<std::string> ExportSeeds() {
  return {absl::StrCat(
      std::string(kExportHeader), "\n",
      R"({"gallery":"watch","settings":{"false_alarm_rate":1e-5}})", "\n",
      R"({"subject_id":"Zo\u00eb","revision":"2","create_time":"2025-01-02T03:04:05.678Z",)",
      R"("samples":[{"position":"FINGER_POSITION_LEFT_RING","file":"Rk1SAA=="}]})", "\r\n",
      R"({"subject_id":"b","samples":[{"minutiae":{"dpi":500,"minutiae":[{"x":1.5,"y":2}]}}]})",
      "\n", ExportTrailer(2), "\n")};
}

void ReadExport(std::string_view bytes) {
  std::istringstream input((std::string(bytes)));
  absl::StatusOr<ExportReader> reader = ExportReader::Open(input);
  if (!reader.ok()) return;
  for (size_t reads = 0;; ++reads) {
    Expect(reads <= bytes.size(), "reading comes to an end, errors or not");
    const absl::StatusOr<std::optional<v1::Subject>> subject = reader->Next();
    if (subject.ok() && !*subject) return;
  }
}

std::vector<std::string> ManifestSeeds() {
  return {"subject,position,file,dpi,name\nann,right-index,a/1.png,500,Ann\nann,7,a/2.png,,\n",
          "\xef\xbb\xbfTitle;;\r\n\r\nFile;ID;Name\r\n\"a;\"\"b\".ist\";1,2E+11;\"x\ny\"\r\nc\\d."
          "wsq;;\r\n"};
}

void ReadManifest(std::string_view bytes) {
  const absl::StatusOr<Manifest> manifest = ParseManifest(bytes, {"name"});
  Expect(manifest.ok() || absl::IsInvalidArgument(manifest.status()),
         "a bad manifest is INVALID_ARGUMENT");
  if (!manifest.ok()) return;
  for (const ManifestSubject& subject : manifest->subjects) {
    Expect(!subject.rows.empty(), "a subject has a row");
    for (const ManifestRow& row : subject.rows) {
      Expect(!row.problem.ok() || !(subject.id.empty() || row.file.empty()),
             "a good row has an id and a file");
    }
  }
}

const Registration manifest_file({.name = "manifest", .seeds = ManifestSeeds, .run = ReadManifest});
const Registration minutia_text({.name = "minutia_text", .seeds = ListSeeds, .run = ReadList});
const Registration export_file({.name = "export_file", .seeds = ExportSeeds, .run = ReadExport});

}  // namespace
}  // namespace whorl::fuzz
