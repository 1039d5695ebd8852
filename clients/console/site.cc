#include "clients/console/site.h"

#include <httplib.h>

#include <algorithm>
#include <utility>

#include "absl/strings/str_cat.h"
#include "clients/console/page_files.h"
#include "core/base/status_macros.h"

namespace whorl::console {
namespace {

using Routing = httplib::Server::HandlerResponse;

// The API's largest request in base 64, and some more.
constexpr size_t kMaxBodyBytes = size_t{96} << 20;
constexpr char kSecretHeader[] = "Whorl-Secret";
constexpr char kPlainText[] = "text/plain; charset=utf-8";

enum HttpStatus { kOk = 200, kForbidden = 403, kNotFound = 404, kCallFailed = 422 };

httplib::Headers ProtectiveHeaders() {
  return {{"Content-Security-Policy",
           "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
           "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
           "require-trusted-types-for 'script'"},
          {"Cache-Control", "no-store"},
          {"Cross-Origin-Opener-Policy", "same-origin"},
          {"Cross-Origin-Resource-Policy", "same-origin"},
          {"Referrer-Policy", "same-origin"},
          {"X-Content-Type-Options", "nosniff"}};
}

const char* MediaType(std::string_view name) {
  if (name.ends_with(".js")) return "text/javascript; charset=utf-8";
  if (name.ends_with(".css")) return "text/css; charset=utf-8";
  return name.ends_with(".svg") ? "image/svg+xml" : "text/html; charset=utf-8";
}

// Through a provider, since httplib would compress a plain body with Brotli at its slowest.
void Send(int status, std::string body, const char* media_type, httplib::Response& response) {
  const size_t size = body.size();
  response.status = status;
  response.set_content_provider(
      size, media_type,
      [body = std::move(body)](size_t offset, size_t length, httplib::DataSink& sink) {
        // httplib passes on a Range header's numbers unchecked.
        return offset < body.size() && length <= body.size() - offset &&
               sink.write(&body[offset], length);
      });
}

void SendPageFile(std::string_view path, httplib::Response& response) {
  if (path.starts_with('/')) path.remove_prefix(1);
  const auto files = PageFiles();
  const auto file = std::ranges::find(files, path.empty() ? "index.html" : path, &PageFile::name);
  if (file == files.end()) return Send(kNotFound, "There is no such page.", kPlainText, response);
  Send(kOk, std::string(file->content), MediaType(file->name), response);
}

// Runs before any body is read, and answers everything but a call with the key.
absl::StatusOr<Routing> Admit(Gate& gate, const httplib::Request& request,
                              httplib::Response& response) {
  WHORL_RETURN_IF_ERROR(gate.CheckHost(request.get_header_value("Host")));
  if (request.method == "GET") {
    SendPageFile(request.path, response);
    return Routing::Handled;
  }
  WHORL_RETURN_IF_ERROR(gate.CheckOrigin(request.get_header_value("Origin")));
  const std::string secret = request.get_header_value(kSecretHeader);
  if (request.path == "/redeem") {
    WHORL_ASSIGN_OR_RETURN(std::string key,
                           gate.Redeem(secret, request.remote_addr, request.remote_port));
    Send(kOk, std::move(key), kPlainText, response);
    return Routing::Handled;
  }
  WHORL_RETURN_IF_ERROR(gate.CheckKey(secret));
  return Routing::Unhandled;
}

}  // namespace

absl::Status ServeSite(int port, const Gate::LinkPrinter& print, const CallHandler& handler) {
  httplib::Server server;
  server.set_default_headers(ProtectiveHeaders());
  server.set_payload_max_length(kMaxBodyBytes);
  server.set_tcp_nodelay(true);
  // Or the unread body of a refused request would be taken for the next request.
  server.set_keep_alive_max_count(1);
  socket_t listener = INVALID_SOCKET;
  server.set_socket_options([&](socket_t socket) {
    listener = socket;
    // httplib's default is SO_REUSEPORT, with which two consoles would share a port.
    const int on = 1;
    setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on);
  });

  if (port == 0) {
    port = server.bind_to_any_port(kLoopback);
    if (port < 0) return absl::UnavailableError(absl::StrCat("cannot listen on ", kLoopback));
  } else if (!server.bind_to_port(kLoopback, port)) {
    return absl::UnavailableError(
        absl::StrCat("cannot listen on port ", port, "; choose another, or leave out --port"));
  }
  // httplib's backlog of 5 drops some of the connections that a page opens at once, and the
  // browser then waits a second.
  listen(listener, SOMAXCONN);

  Gate gate(port, print);
  server.set_pre_routing_handler([&](const httplib::Request& request, httplib::Response& response) {
    const absl::StatusOr<Routing> routing = Admit(gate, request, response);
    if (routing.ok()) return *routing;
    Send(kForbidden, std::string(routing.status().message()), kPlainText, response);
    return Routing::Handled;
  });
  server.Post(R"(/api/(\w+))", [&](const httplib::Request& request, httplib::Response& response) {
    Reply reply = handler(request.matches[1], request.body);
    Send(reply.ok ? kOk : kCallFailed, std::move(reply.json), "application/json", response);
  });
  server.listen_after_bind();
  return absl::UnavailableError("the console can accept no more connections");
}

}  // namespace whorl::console
