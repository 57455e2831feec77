ombre_phase(syntax ombre_base)
