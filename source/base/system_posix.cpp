#ifndef _WIN32

#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>
#ifdef __GLIBC__
#include <malloc.h>
#endif

#include <csignal>
#include <cstdlib>
#include <future>
#include <system_error>

#include "base/limits.h"
#include "base/system.h"

namespace ombre::system {
namespace {

/// Only Linux lets the main thread's stack grow past the size that it started with.
bool isOnLargeStack() {
#ifdef __linux__
  rlimit stack{};
  return gettid() == getpid() && getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur >= limits::kStackBytes;
#else
  return false;
#endif
}

#ifdef __GLIBC__
/// Grows the heap in one step, and moves its end to a huge page. Faults on small ones take a tenth of a compilation.
void prepareHeap() {
  constexpr int kHeapStep = 16 << 20, kHugePage = 2 << 20, kPastFirstHeap = 160 << 10;
  for (const int setting : {M_TOP_PAD, M_MMAP_THRESHOLD}) mallopt(setting, kHeapStep);
  auto* const block = static_cast<char*>(std::malloc(kPastFirstHeap));
  const size_t gap = kHugePage - reinterpret_cast<uintptr_t>(block) % kHugePage;
  madvise(block + gap, kHeapStep - kHugePage, MADV_HUGEPAGE);
  [[maybe_unused]] static const void* volatile skipped = std::realloc(block, gap);
}
#endif

}  // namespace

std::vector<std::string> startCommand(int count, char** words) {
  // A compilation is so short that starting a thread, or growing the heap in small steps, would show.
  if (rlimit stack{}; getrlimit(RLIMIT_STACK, &stack) == 0 && stack.rlim_cur < limits::kStackBytes) {
    stack.rlim_cur = limits::kStackBytes;
    setrlimit(RLIMIT_STACK, &stack);
  }
#ifdef __GLIBC__
  prepareHeap();
#endif
  std::signal(SIGXFSZ, SIG_IGN);  // A file that may grow no more is then an error like a full disk.
  return {words + 1, words + count};
}

bool isTerminal(std::FILE* stream) { return isatty(fileno(stream)) != 0; }

uint64_t threadId() {
#ifdef __APPLE__
  uint64_t id = 0;
  pthread_threadid_np(nullptr, &id);
  return id;
#else
  return gettid();
#endif
}

void runOnLargeStack(const std::function<void()>& work) {
  if (isOnLargeStack()) return work();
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

void runUninterrupted(const std::function<void()>& work) {
  sigset_t all, before;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, &before);
  const auto restore = [](sigset_t* mask) { pthread_sigmask(SIG_SETMASK, mask, nullptr); };
  const std::unique_ptr<sigset_t, decltype(restore)> held(&before);
  work();
}

void* findFunction(const char* library, const char* name) {
  void* const handle = dlopen(library, RTLD_NOW);
  return handle == nullptr ? nullptr : dlsym(handle, name);
}

std::FILE* openFile(const std::filesystem::path& path, Access access) {
  if (access != Access::Append) return std::fopen(path.c_str(), access == Access::Read ? "rbe" : "wbxe");
  const int handle = open(path.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC);  // Unlike fopen, this creates nothing.
  return handle < 0 ? nullptr : fdopen(handle, "ab");
}

bool replaceFile(const std::filesystem::path& from, const std::filesystem::path& to) {
#ifdef __linux__
  // Renaming over a file makes ext4 wait for the disk, for longer than a compilation takes.
  if (renameat2(AT_FDCWD, from.c_str(), AT_FDCWD, to.c_str(), RENAME_EXCHANGE) == 0) return true;
#endif
  return std::rename(from.c_str(), to.c_str()) == 0;
}

bool holdsDescriptors(const std::filesystem::path& folder) {
  return folder.native().starts_with("/proc/") || folder == "/dev";
}

size_t pageSize() { return sysconf(_SC_PAGESIZE); }

size_t physicalMemory() { return sysconf(_SC_PHYS_PAGES) * pageSize(); }

size_t addressLimit() {
  rlimit addresses{};
  getrlimit(RLIMIT_AS, &addresses);
  return addresses.rlim_cur;
}

std::byte* mapZeros(size_t size) {
  void* const start = mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  return start == MAP_FAILED ? nullptr : static_cast<std::byte*>(start);
}

void discardPages(std::byte* start, size_t size) { madvise(start, size, MADV_DONTNEED); }

void unmap(std::byte* start, size_t size) { munmap(start, size); }

}  // namespace ombre::system

#endif
