#include <iostream>

#include "absl/strings/str_cat.h"
#include "absl/strings/str_join.h"
#include "clients/cli/remote_command.h"
#include "clients/cli/terminal.h"
#include "core/base/status_macros.h"

namespace whorl::cli {
namespace {

class ListCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "galleries list",
            .summary = "List the galleries in which you have a role",
            .details = "With --json, each line is one gallery.",
            .examples = {"whorl galleries list"}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    WHORL_ASSIGN_OR_RETURN(const v1::ListGalleriesResponse response, client.ListGalleries());
    Table table;
    table.AddRow({"GALLERY", "SUBJECTS", "DUPLICATE CHECK", "FALSE ALARM RATE", "YOUR ROLES"});
    for (const v1::Gallery& gallery : response.galleries()) {
      if (json()) std::cout << ToJson(gallery) << '\n';
      table.AddRow({gallery.name(), absl::StrCat(gallery.subject_count()),
                    gallery.settings().require_duplicate_check() ? "always" : "on-request",
                    absl::StrCat(gallery.settings().false_alarm_rate()),
                    absl::StrJoin(gallery.roles(), ",")});
    }
    if (!json()) table.Print();
    return Exit::kSuccess;
  }
};

// A command that sends a gallery's name and settings.
class SettingsCommand : public RemoteCommand {
 protected:
  std::vector<Flag> Flags() {
    return {{"NAME", &name_, "Small letters, digits, - and _", /*required=*/true},
            {.names = "--duplicate-check",
             .target = &duplicate_check_,
             .help = "When an enrolment is checked for duplicates",
             .choices = {"always", "on-request"}},
            {"--false-alarm-rate", &false_alarm_rate_,
             "The share of new people that may be taken for duplicates"}};
  }

  template <typename Request>
  Request NewRequest() const {
    Request request;
    request.set_gallery(name_);
    v1::GallerySettings& settings = *request.mutable_settings();
    if (!duplicate_check_.empty())
      settings.set_require_duplicate_check(duplicate_check_ == "always");
    if (false_alarm_rate_) settings.set_false_alarm_rate(*false_alarm_rate_);
    return request;
  }

  absl::StatusOr<Exit> Report(const char* done, const auto& response) const {
    WHORL_RETURN_IF_ERROR(response.status());
    const v1::Gallery& gallery = response->gallery();
    std::cout << (json() ? ToJson(gallery)
                         : absl::StrCat(done, " gallery ", Printable(gallery.name()), "."))
              << '\n';
    return Exit::kSuccess;
  }

 private:
  std::string name_;
  std::string duplicate_check_;
  std::optional<double> false_alarm_rate_;
};

class CreateCommand : public SettingsCommand {
  Usage DescribeOwn() override {
    return {.name = "galleries create",
            .summary = "Start an empty gallery",
            .details =
                "Unless you say otherwise, it checks on request, at a false alarm rate of 0.001.",
            .examples = {"whorl galleries create watch",
                         "whorl galleries create voters --duplicate-check always"},
            .flags = Flags()};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    return Report("Created", client.CreateGallery(NewRequest<v1::CreateGalleryRequest>()));
  }
};

class UpdateCommand : public SettingsCommand {
  Usage DescribeOwn() override {
    return {.name = "galleries update",
            .summary = "Change a gallery's settings",
            .examples = {"whorl galleries update default --duplicate-check always"},
            .flags = Flags()};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    return Report("Updated", client.UpdateGallery(NewRequest<v1::UpdateGalleryRequest>()));
  }
};

class DeleteCommand : public RemoteCommand {
  Usage DescribeOwn() override {
    return {.name = "galleries delete",
            .summary = "Remove a gallery that has no subjects",
            .examples = {"whorl galleries delete trial"},
            .flags = {{"NAME", &name_, "The gallery", /*required=*/true}}};
  }

  absl::StatusOr<Exit> RunWith(const Client& client) override {
    v1::DeleteGalleryRequest request;
    request.set_gallery(name_);
    WHORL_ASSIGN_OR_RETURN(const v1::DeleteGalleryResponse response, client.DeleteGallery(request));
    if (!response.existed()) return absl::NotFoundError("there is no gallery \"" + name_ + "\"");
    std::cout << (json() ? ToJson(response) : "Deleted gallery " + name_ + ".") << '\n';
    return Exit::kSuccess;
  }

  std::string name_;
};

const Registration<ListCommand> list_registration;
const Registration<CreateCommand> create_registration;
const Registration<UpdateCommand> update_registration;
const Registration<DeleteCommand> delete_registration;

}  // namespace
}  // namespace whorl::cli
