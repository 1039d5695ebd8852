#include "storage/check.h"

#include <initializer_list>
#include <map>

#include "absl/container/flat_hash_set.h"
#include "absl/strings/str_cat.h"
#include "core/base/status_macros.h"

namespace whorl {
namespace {

using Mode = RocksInstance::Mode;

void Note(const absl::Status& status, const std::string& where, std::vector<std::string>& notes) {
  if (!status.ok()) notes.push_back(absl::StrCat(where, ": ", status.message()));
}

absl::StatusOr<std::map<GalleryNumber, SubjectKey>> NextKeys(const Store::Reader& reader) {
  WHORL_ASSIGN_OR_RETURN(const GalleryList list, reader.Galleries());
  std::map<GalleryNumber, SubjectKey> keys;
  for (const GalleryRecord& gallery : list.galleries) {
    WHORL_ASSIGN_OR_RETURN(keys[gallery.number], reader.NextKey(gallery.number));
  }
  return keys;
}

void CheckSubjects(const Database& database, CheckReport& report) {
  const Store::Reader reader(database);
  const absl::StatusOr<std::map<GalleryNumber, SubjectKey>> next_keys = NextKeys(reader);
  Note(next_keys.status(), "the galleries", report.damage);
  absl::flat_hash_set<std::pair<GalleryNumber, std::string>> ids;
  const absl::Status scanned = reader.ForEachSubject(0, [&](SubjectKey subject,
                                                            const SubjectRecord& record) {
    const std::string name = absl::StrCat("subject \"", record.id, "\"");
    const GalleryNumber gallery = GalleryOf(subject);
    if (!ids.emplace(gallery, record.id).second) report.damage.push_back(name + " is stored twice");
    if (next_keys.ok() && (!next_keys->contains(gallery) || subject >= next_keys->at(gallery))) {
      report.damage.push_back(name + " has a key that was never given out");
    }
    for (size_t sample = 0; sample < record.samples.size(); ++sample) {
      Note(reader.Sample(subject, record, sample).status(), name, report.damage);
    }
    ++report.subjects;
    report.samples += record.samples.size();
    return true;
  });
  Note(scanned, absl::StrCat("after ", report.subjects, " subjects"), report.damage);
}

// Reads all of `column`, and returns the number of its values.
size_t CheckColumn(const Database& database, Column column, std::vector<std::string>& notes) {
  size_t count = 0;
  Note(Database::Snapshot(database).Scan(column, "",
                                         [&count](std::string_view, std::string_view) {
                                           ++count;
                                           return true;
                                         }),
       std::string(kColumnNames[static_cast<size_t>(column)]), notes);
  return count;
}

}  // namespace

absl::StatusOr<CheckReport> CheckRecords(const std::filesystem::path& records,
                                         const std::optional<Key>& key) {
  CheckReport report;
  WHORL_ASSIGN_OR_RETURN(auto database, Database::Open({records, key, Mode::kReadTruth}));
  CheckSubjects(*database, report);
  const size_t samples = CheckColumn(*database, Column::kSamples, report.damage);
  if (report.damage.empty() && samples != report.samples) {
    report.damage.push_back(absl::StrCat(samples - report.samples, " samples have no subject"));
  }
  CheckColumn(*database, Column::kReceipts, report.damage);
  CheckColumn(*database, Column::kErasures, report.damage);

  const auto whole = Database::Open({records, key, Mode::kRead});
  Note(whole.status(), "sweep features", report.derived_damage);
  if (whole.ok()) {
    CheckColumn(**whole, Column::kSignatures, report.derived_damage);
    CheckColumn(**whole, Column::kFeatures, report.derived_damage);
  }
  return report;
}

absl::StatusOr<CheckReport> CheckGallery(const Store::Options& options) {
  WHORL_ASSIGN_OR_RETURN(const auto directory, DataDirectory::ForReading(options.data_dir));
  return CheckRecords(directory.records(), options.key);
}

}  // namespace whorl
