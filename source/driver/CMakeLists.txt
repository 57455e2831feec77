ombre_phase(driver ombre_watch ombre_lower ombre_middle ombre_spirv ombre_syntax SPIRV-Tools-static Threads::Threads)
