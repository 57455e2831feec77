#include "worker.h"

#include <fmt/format.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#include <csignal>
#include <cstring>
#include <system_error>
#include <utility>

namespace ombre::generate {
namespace {

bool put(int socket, const void* data, size_t size) {
  return send(socket, data, size, MSG_NOSIGNAL) == static_cast<ssize_t>(size);
}
bool get(int socket, void* data, size_t size) {
  return size == 0 || recv(socket, data, size, MSG_WAITALL) == static_cast<ssize_t>(size);
}

bool put(int socket, const std::string& text) {
  const size_t size = text.size();
  return put(socket, &size, sizeof size) && put(socket, text.data(), size);
}

bool get(int socket, std::string& text) {
  size_t size = 0;
  if (!get(socket, &size, sizeof size)) return false;
  text.resize(size);
  return get(socket, text.data(), size);
}

}  // namespace

Ruling Worker::judge(const std::string& text, const Settings& settings) {
  if (child_ == 0) start();
  Ruling ruling;
  if (put(socket_, &settings, sizeof settings) && put(socket_, text) &&
      get(socket_, &ruling.kind, sizeof ruling.kind) && get(socket_, ruling.symptom) && get(socket_, ruling.details)) {
    return ruling;
  }
  const int status = stop();
  if (!WIFSIGNALED(status)) throw std::runtime_error("the device could not be opened");
  const std::string symptom = WTERMSIG(status) == SIGALRM ? fmt::format("no answer in {} seconds", seconds_)
                                                          : fmt::format("crash: {}", strsignal(WTERMSIG(status)));
  return {Ruling::Kind::Fault, symptom, symptom};
}

void Worker::start() {
  std::array<int, 2> ends{};
  std::fflush(nullptr);
  if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) != 0 || (child_ = fork()) < 0)
    throw std::system_error(errno, std::generic_category(), "cannot start a worker");
  socket_ = ends.at(child_ == 0 ? 0 : 1);
  close(ends.at(child_ == 0 ? 1 : 0));
  if (child_ == 0) serve();
}

void Worker::serve() const {
  try {
    const Device device(device_);
    Settings settings;
    for (std::string text; get(socket_, &settings, sizeof settings) && get(socket_, text);) {
      alarm(seconds_);
      const Ruling ruling = generate::judge(device, text, settings);
      alarm(0);
      if (!put(socket_, &ruling.kind, sizeof ruling.kind) || !put(socket_, ruling.symptom) ||
          !put(socket_, ruling.details))
        break;
    }
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}\n", error.what());
  }
  _exit(0);
}

int Worker::stop() {
  int status = 0;
  if (child_ <= 0) return status;
  close(socket_);
  waitpid(std::exchange(child_, 0), &status, 0);
  return status;
}

}  // namespace ombre::generate
