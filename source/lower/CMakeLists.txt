ombre_phase(lower ombre_check)
