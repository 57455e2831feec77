#pragma once

#include <functional>

namespace ombre::driver {

/// Runs `work` on a stack that holds the deepest recursion that the limits allow, whatever the caller's own is.
/// What it throws is thrown from here.
void runOnLargeStack(const std::function<void()>& work);

/// Lets the main thread's stack grow that far, if the system allows, so that it needs no other thread.
void enlargeMainStack();

}  // namespace ombre::driver
