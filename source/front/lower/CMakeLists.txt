ombre_phase(lower ombre_sema)
