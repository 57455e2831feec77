#include "driver/stack.h"

#include <pthread.h>
#include <sys/resource.h>
#include <unistd.h>

#include <future>
#include <system_error>

#include "base/limits.h"

namespace ombre::driver {

void enlargeMainStack() {
  rlimit stack{};
  if (getrlimit(RLIMIT_STACK, &stack) != 0 || stack.rlim_cur >= limits::kStackBytes) return;
  stack.rlim_cur = limits::kStackBytes;
  setrlimit(RLIMIT_STACK, &stack);
}

void runOnLargeStack(const std::function<void()>& work) {
  rlimit stack{};
  if (gettid() == getpid() && getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur >= limits::kStackBytes)
    return work();
  using Task = std::packaged_task<void()>;
  Task task(std::cref(work));
  const auto run = [](void* it) -> void* {
    (*static_cast<Task*>(it))();
    return nullptr;
  };
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, limits::kStackBytes);
  pthread_t thread{};
  const int failure = pthread_create(&thread, &attributes, run, &task);
  pthread_attr_destroy(&attributes);
  if (failure != 0) throw std::system_error(failure, std::generic_category(), "cannot start the compiler's thread");
  pthread_join(thread, nullptr);
  task.get_future().get();
}

}  // namespace ombre::driver
