ombre_phase(vulkan ombre_guards ombre_spirv Vulkan::Vulkan Threads::Threads)
