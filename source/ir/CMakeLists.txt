ombre_phase(ir ombre_base)
