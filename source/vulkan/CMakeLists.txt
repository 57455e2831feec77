ombre_phase(vulkan ombre_instrument ombre_spirv Vulkan::Vulkan Threads::Threads PRECOMPILE api.h)
