ombre_phase(vulkan ombre_instrument Vulkan::Vulkan Threads::Threads PRECOMPILE api.h)
