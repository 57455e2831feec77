#include "driver/stack.h"

#include <pthread.h>

#include <future>
#include <system_error>

#include "base/limits.h"

namespace ombre::driver {

void runOnLargeStack(const std::function<void()>& work) {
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
