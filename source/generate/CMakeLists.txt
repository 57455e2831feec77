ombre_phase(generate ombre_base)
